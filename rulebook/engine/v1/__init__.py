"""COTERM-2026.1, which knows only plain add-ons. It is kept as it was, so that its checks replay."""
