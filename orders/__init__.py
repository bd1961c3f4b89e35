"""What was ordered, and what the checks found."""

import rulebook  # noqa: F401  It keeps the import paths of earlier releases working.
