"""COTERM-2026 as pure functions: no Django, no I/O and no floats."""

# A change that can alter a verdict, an amount or a hold is a new version. Checks replay under their own.
FIRST_VERSION = "COTERM-2026.1"
RULEBOOK_VERSION = "COTERM-2026.2"
