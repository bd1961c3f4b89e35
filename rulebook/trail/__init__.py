"""The keyed hash chain and the database guards, for the evidence of every app."""
