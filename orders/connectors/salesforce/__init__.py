"""Pulling records and quotes from Salesforce CPQ. They become the tables of an export, and go the way of one."""
