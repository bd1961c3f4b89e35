"""The desk's own wording, as ratified recognizers that are applied on top of a reader."""
