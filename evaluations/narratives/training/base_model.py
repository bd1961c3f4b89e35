"""The pretrained model, and the share of its vocabulary that fits in the reader's weights."""

import json
import tempfile
from functools import cache
from pathlib import Path

from transformers.utils import cached_file

BASE_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
BASE_REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
PIECES_KEPT = 28_000
_STARTS_A_WORD = "▁"
_AFTER_AN_APOSTROPHE = ("s", "t", "d", "m", "re", "ve", "ll")


@cache
def kept_pieces() -> dict[str, int]:
    """The commonest pieces, spelt as `Vocabulary` wants them, each with its row in the model.

    The model is cased and the reader is not, so a piece stands for its commonest spelling: "march" for "March".
    """
    tokeniser = json.loads(Path(cached_file(BASE_MODEL, "tokenizer.json", revision=BASE_REVISION)).read_bytes())
    rows = {piece: row for row, (piece, _) in enumerate(tokeniser["model"]["vocab"])}
    kept = {piece: rows[piece] for piece in ("[PAD]", "[CLS]", "[SEP]", "[UNK]", *_AFTER_AN_APOSTROPHE)}
    for piece, row in rows.items():
        text = piece.removeprefix(_STARTS_A_WORD).lower()
        if text.isalnum() and (len(text) == 1 or text.isascii()):
            name = text if piece.startswith(_STARTS_A_WORD) else f"##{text}"
        elif len(text) == 1 and text.isprintable():
            name = text
        else:
            continue
        # However rare, each letter and figure is kept, so that any word can be spelt.
        if len(kept) < PIECES_KEPT or (len(text) == 1 and text.isascii()):
            kept.setdefault(name, row)
    return kept


@cache
def _scratch() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory()


def base_vocabulary() -> Path:
    path = Path(_scratch().name) / "vocabulary.txt"
    path.write_text("\n".join(kept_pieces()), "utf-8")
    return path
