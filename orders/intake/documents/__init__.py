"""PDF, DOCX and scans as a person sees them: phrases placed on pages, and the same as the text of a form."""
