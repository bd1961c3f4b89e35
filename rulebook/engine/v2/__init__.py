"""COTERM-2026.2: every line of an amendment has a shape, and its shape chooses its rules."""
