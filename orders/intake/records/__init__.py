"""Tables of the vendor's records, ours or as a billing system exports them, to typed rows."""
