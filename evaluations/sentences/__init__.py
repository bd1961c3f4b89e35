"""Training and scoring the cap on free text."""
