"""From a narrative to a reading: one module for each reader."""

from importlib import import_module

from orders.reading.base import Reader, ReaderUnavailable

# Imported on demand, so that a reader's libraries cost nothing until it is used.
READERS = {
    "columns": "orders.reading.columns:ColumnsReader",
    "phrase": "orders.reading.phrase:PhraseReader",
    "phrase-generic": "orders.reading.phrase:GenericPhraseReader",
    "embedded": "orders.reading.embedded:EmbeddedReader",
    "model": "orders.reading.model.readers:ModelReader",
    "cascade": "orders.reading.model.readers:CascadeReader",
    "whole-order": "orders.reading.model.readers:WholeOrderReader",
}


def get_reader(name: str) -> Reader:
    if name not in READERS:
        raise ReaderUnavailable(f'There is no reader named "{name}". Choose from: {", ".join(READERS)}.')
    module, _, class_name = READERS[name].partition(":")
    reader: Reader = getattr(import_module(module), class_name)()
    return reader
