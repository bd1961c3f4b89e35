"""Labelled narratives: scoring a reader on them, and training the embedded one."""

from evaluations.narratives.rows import NarrativesFileError, read_rows
from evaluations.narratives.scoring import FIGURES, Score, score_reader

__all__ = ["FIGURES", "NarrativesFileError", "Score", "read_rows", "score_reader"]
