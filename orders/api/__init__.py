"""The JSON API under /api/v1/. It checks, takes in and lists orders; it writes no record and decides no review."""
