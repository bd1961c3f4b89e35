"""A desk's own corpus, loaded from fixtures."""
