"""PDF and DOCX to the text of a form. A row of a table becomes a line with a tab between its cells."""
