"""From drafts and rows of records to stored revisions and records."""
