"""The cap's weights, which `train_cap` writes."""

import json
from importlib.resources import files

SHIPPED = files("rulebook.cap") / "weights.json"
WEIGHTS: dict[str, tuple[int, ...]] = {name: tuple(row) for name, row in json.loads(SHIPPED.read_bytes()).items()}
