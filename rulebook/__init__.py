"""What the agreement says: the rules, the vendor's records and the audit trail."""

from rulebook import old_paths

old_paths.install()
