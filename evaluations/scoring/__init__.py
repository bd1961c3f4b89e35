"""Answers and labels in, marks and figures out. Nothing here touches the database or knows which reader answered."""

# Raise the number with any change that can alter a mark: runs under different scorers are never differenced.
SCORER_VERSION = "2"
