"""Pages for evaluating and teaching. Importing a module here registers its pages."""

from evaluations.admin import labels, recognizers, runs

__all__ = ["labels", "recognizers", "runs"]
