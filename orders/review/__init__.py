"""What reviewers do to an order, and what they are shown."""
