"""The trained parts of the reader, as files in one folder."""

import json
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from orders.reading.base import ReaderUnavailable
from orders.reading.embedded.beliefs import Blend
from orders.reading.embedded.foreign_model import ForeignModel
from orders.reading.embedded.linear import LinearModel

if TYPE_CHECKING:
    from orders.reading.embedded.encoder import Encoder

SHIPPED = Path(__file__).with_name("trained")
LINEAR, ENCODER, VOCABULARY, ENGLISH, MANIFEST = FILES = (
    "linear.npz",
    "encoder.onnx.gz",
    "vocabulary.txt",
    "english.txt",
    "manifest.json",
)
FOREIGN = "foreign.npz"


def files_in(folder: Path) -> dict[str, Path]:
    """Where each of FILES is. Release 0.1.0 did not compress its encoder, and had no model of other languages."""
    files = {name: folder / name for name in FILES}
    files[FOREIGN] = (folder if (folder / FOREIGN).is_file() else SHIPPED) / FOREIGN
    plain = files[ENCODER].with_suffix("")
    return files | {ENCODER: plain} if plain.is_file() and not files[ENCODER].is_file() else files


class Weights:
    def __init__(self, folder: Path) -> None:
        self._files = files_in(folder)
        if missing := [name for name, path in self._files.items() if not path.is_file()]:
            raise ReaderUnavailable(
                f"The embedded reader lacks {', '.join(missing)} in {folder}. "
                "Install Coterm again, or choose another reader with COTERM_READER."
            )
        manifest = json.loads((folder / MANIFEST).read_bytes())
        self.digest: str = manifest["digest"]
        self.blends = {name: Blend(**powers) for name, powers in manifest["blends"].items()}
        self.linear = LinearModel.load(folder / LINEAR)
        self.english = frozenset((folder / ENGLISH).read_text("utf-8").split())

    @cached_property
    def foreign(self) -> ForeignModel:
        return ForeignModel.load(self._files[FOREIGN])

    @cached_property
    def encoder(self) -> "Encoder":
        """Loaded on first use: plain narratives never need it."""
        from orders.reading.embedded.encoder import Encoder

        return Encoder(self._files[ENCODER], self._files[VOCABULARY])


@cache
def shipped_weights() -> Weights:
    return Weights(SHIPPED)
