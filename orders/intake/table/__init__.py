"""Tables of lines and of records: CSV, TSV and XLSX."""
