"""A second opinion on gold labels.

It repeats the rulebook's arithmetic and the form's layout on purpose: sharing code with the engine, the
generator or intake would let one mistake vouch for itself. import-linter holds it to that.
"""
