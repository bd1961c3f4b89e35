"""Work that must survive a crash: each job is a row, and a Celery message only points at rows."""
