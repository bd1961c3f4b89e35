"""From a revision and its readings to a stored check."""
