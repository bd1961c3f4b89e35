"""What the agreement says: the rules, the vendor's records and the audit trail."""
