"""Pages for the records, the rulebook and the trail. None of them can write."""
