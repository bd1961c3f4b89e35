"""The auditor's pack for a period."""
