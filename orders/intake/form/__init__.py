"""The order form, as text and as printed to PDF or DOCX."""
