"""Ratios measured side by side, in throwaway databases."""
