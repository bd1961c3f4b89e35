"""What proves that the evidence is whole, and that the cap holds."""
