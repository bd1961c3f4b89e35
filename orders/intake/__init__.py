"""From bytes to order drafts: one module for each format."""
