"""A narrative as the encoder takes it, in training and in use."""

from dataclasses import dataclass

from tokenizers import Tokenizer

from orders.reading.embedded.beliefs import Span, overlaps
from orders.reading.embedded.item_words import item_spans


@dataclass(frozen=True, slots=True)
class Tokens:
    ids: list[int]
    names_item: list[int]  # given as the token type, which costs less than a second segment
    spans: list[Span]


def tokenise(tokenizer: Tokenizer, text: str, item: str) -> Tokens:
    encoding, named = tokenizer.encode(text), item_spans(text, item)
    return Tokens(encoding.ids, [int(overlaps(span, named)) for span in encoding.offsets], encoding.offsets)
