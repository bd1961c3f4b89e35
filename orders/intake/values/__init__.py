"""Figures, dates and wording as people write them, whatever file they come in."""
