"""Pages for evaluating and teaching. Importing a module here registers its pages."""

from evaluations.admin import recognizers, runs

__all__ = ["recognizers", "runs"]
