"""Vendors' order forms in any layout, read by labels, geometry and the types of values, and proved by arithmetic."""
