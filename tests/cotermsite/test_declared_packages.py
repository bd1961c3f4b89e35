import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.installations import ROOT

OURS = {"cotermsite", "evaluations", "orders", "rulebook", "tests"}
# An extra need not be installed, and then its distribution's name cannot be looked up.
NAMED_OTHERWISE = {"allauth": ["django-allauth"], "sklearn": ["scikit-learn"]}


def normal(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported_by(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    distributions, undeclared = packages_distributions() | NAMED_OTHERWISE, set()
    for folder in OURS:
        allowed = [each for name, extra in extras.items() if name != "test" or folder == "tests" for each in extra]
        declared = set(map(normal, [*project["dependencies"], *allowed]))
        for name in set(imported_by(folder)) - OURS - sys.stdlib_module_names:
            if not declared.intersection(map(normal, distributions.get(name, [name]))):
                undeclared.add(f"{name}, in {folder}")
    assert not undeclared, "; ".join(sorted(undeclared))
