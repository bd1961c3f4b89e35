"""The default reader: a date grammar and two small trained models, with no key and no network."""

from orders.reading.embedded.reader import EmbeddedReader

__all__ = ["EmbeddedReader"]
