"""The trained parts of the reader, as files in one folder."""

import json
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from orders.reading.base import ReaderUnavailable
from orders.reading.embedded.beliefs import Blend
from orders.reading.embedded.linear import LinearModel

if TYPE_CHECKING:
    from orders.reading.embedded.encoder import Encoder

SHIPPED = Path(__file__).with_name("trained")
LINEAR, ENCODER, VOCABULARY, ENGLISH, MANIFEST = FILES = (
    "linear.npz",
    "encoder.onnx",
    "vocabulary.txt",
    "english.txt",
    "manifest.json",
)


class Weights:
    def __init__(self, folder: Path) -> None:
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise ReaderUnavailable(
                f"The embedded reader lacks {', '.join(missing)} in {folder}. "
                "Install Coterm again, or choose another reader with COTERM_READER."
            )
        manifest = json.loads((folder / MANIFEST).read_bytes())
        self._folder = folder
        self.digest: str = manifest["digest"]
        self.blends = {name: Blend(**powers) for name, powers in manifest["blends"].items()}
        self.linear = LinearModel.load(folder / LINEAR)
        self.english = frozenset((folder / ENGLISH).read_text("utf-8").split())

    @cached_property
    def encoder(self) -> "Encoder":
        """Loaded on first use: plain narratives never need it."""
        from orders.reading.embedded.encoder import Encoder

        return Encoder(self._folder / ENCODER, self._folder / VOCABULARY)


@cache
def shipped_weights() -> Weights:
    return Weights(SHIPPED)
