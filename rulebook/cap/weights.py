"""The cap's weights, which `train_cap` writes."""

import json
from pathlib import Path

SHIPPED = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, tuple[int, ...]] = {name: tuple(row) for name, row in json.loads(SHIPPED.read_bytes()).items()}
