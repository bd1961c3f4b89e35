"""A generator of vendors' order forms: seeded layouts, orders with known results, and a way to score the reader."""
