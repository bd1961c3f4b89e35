"""The reader that checks use, and the model behind it."""

from cotermsite.environment import text

COTERM_READER = text("COTERM_READER", "embedded")
