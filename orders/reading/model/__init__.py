"""Readers that ask a language model, and believe only what the narrative bears out."""
