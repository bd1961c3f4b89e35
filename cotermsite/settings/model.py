"""The language model, if there is one. docs/settings.md explains each setting."""

from cotermsite.environment import flag, text, whole_number

COTERM_PROVIDER = text("COTERM_PROVIDER", "openai-compatible")
COTERM_BASE_URL = text("COTERM_BASE_URL")
COTERM_MODEL = text("COTERM_MODEL")
COTERM_API_KEY = text("COTERM_API_KEY")

COTERM_MAX_CALLS_PER_DAY = whole_number("COTERM_MAX_CALLS_PER_DAY", 2000)
COTERM_MAX_RETRIES = whole_number("COTERM_MAX_RETRIES", 3)
COTERM_MODEL_CONCURRENCY = whole_number("COTERM_MODEL_CONCURRENCY", 4, minimum=1)
COTERM_TIMEOUT_SECONDS = whole_number("COTERM_TIMEOUT_SECONDS", 120, minimum=1)
COTERM_MAX_REPLY_BYTES = whole_number("COTERM_MAX_REPLY_BYTES", 256 * 1024, minimum=1)

COTERM_CONTEXT_TOKENS = whole_number("COTERM_CONTEXT_TOKENS", 8192, minimum=1)
COTERM_MAX_OUTPUT_TOKENS = whole_number("COTERM_MAX_OUTPUT_TOKENS", 2048, minimum=1)
COTERM_MAX_TOKENS_FIELD = text("COTERM_MAX_TOKENS_FIELD", "max_completion_tokens")
COTERM_TEMPERATURE = text("COTERM_TEMPERATURE")
COTERM_SEND_STORE = flag("COTERM_SEND_STORE", True)

COTERM_RATE_CARD = text("COTERM_RATE_CARD")
COTERM_TRUST_MODEL = flag("COTERM_TRUST_MODEL")
