"""Rebuilds the embedded reader's weights. Needs the `train` extra."""
