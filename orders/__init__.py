"""What was ordered, and what the checks found."""
