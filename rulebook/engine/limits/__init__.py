"""House limits: a desk's own bounds on lengths of time. A breach is a note, never a verdict."""
