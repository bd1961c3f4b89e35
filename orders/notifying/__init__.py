"""Notices by email and chat. `following` turns the trail's events into waiting notices, and `delivering` sends them."""
