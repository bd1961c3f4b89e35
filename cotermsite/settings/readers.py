"""The reader that checks use, and the model behind it."""

from cotermsite.environment import text

COTERM_READER = text("COTERM_READER", "embedded")
# Intake has no Django, and reads this from the environment itself. It is named here so that `doctor` knows it.
COTERM_HARMLESS_COLUMNS = text("COTERM_HARMLESS_COLUMNS")
