"""The order list, its totals and its search index. All of it can be rebuilt from the evidence."""
