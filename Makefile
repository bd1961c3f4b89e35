PYTHON ?= python3
VENV ?= .venv
PORT ?= 8000
BIN := $(VENV)/bin
IN_A_NEW_HOME := home=$$(mktemp -d) && trap 'rm -r "$$home"' EXIT && export COTERM_HOME=$$home DATABASE_URL= &&

.PHONY: run test test-services test-live benchmark lint evals

run: $(VENV)/installed
	$(BIN)/python manage.py setup $(if $(ORDERS),"$(ORDERS)") $(ARGS)
	$(BIN)/python manage.py serve --port $(PORT)

test: $(VENV)/installed
	$(BIN)/python -m pytest -n auto --maxprocesses 4

test-services: $(VENV)/installed
	.ci/with-services $(BIN)/python -m pytest -n auto --maxprocesses 4

# Give MODEL_URL (a running llama.cpp server, ending in /v1), or GGUF (weights for llama-server to serve).
test-live: $(VENV)/installed
	COTERM_TEST_MODEL_URL="$(MODEL_URL)" COTERM_TEST_GGUF="$(GGUF)" COTERM_TEST_LIVE_ORDERS="$(COUNT)" \
		$(BIN)/python -m pytest -m live tests/live

benchmark: $(VENV)/installed
	.ci/with-services --durable sh -c '$(BIN)/python manage.py benchmark --postgres "$$COTERM_TEST_DATABASE_URL" $(ARGS)'

lint: $(VENV)/lint-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(IN_A_NEW_HOME) $(BIN)/mypy && $(BIN)/lint-imports && $(BIN)/python manage.py makemigrations --check --dry-run

evals: $(VENV)/installed
	$(IN_A_NEW_HOME) for command in 'migrate -v0' 'build_corpus --check' check_labels lint_exemplars check_baselines; \
		do $(BIN)/python manage.py $$command || exit; done

$(VENV)/installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Coterm needs Python 3.11 or later: pass PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

$(VENV)/lint-installed: $(VENV)/installed .ci/requirements.txt
	$(BIN)/python -m pip install --quiet -r .ci/requirements.txt
	touch $@
