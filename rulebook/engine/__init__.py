"""COTERM-2026 as pure functions: no Django, no I/O and no floats."""

# Raise the number with any change that can alter a verdict, an amount or a hold.
RULEBOOK_VERSION = "COTERM-2026.1"
