"""Files of one JSON object a line, each validated by a model."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from rulebook.errors import CotermError

Fields = TypeVar("Fields", bound=BaseModel)


def read_json_lines(path: Path, model: type[Fields], refusal: type[CotermError]) -> Iterator[tuple[int, Fields]]:
    """Each row's number and fields. A field's description says what it must be, for the message of a `refusal`."""
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise refusal(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise refusal(f"{path}: the file is not UTF-8 text") from None
    for number, row in enumerate(io.StringIO(text, newline=None), start=1):
        try:
            if row.strip():
                yield number, model.model_validate_json(row)
        except ValidationError as invalid:
            raise refusal(f"{path}, row {number}: {_cause(invalid, model)}") from None


def _cause(invalid: ValidationError, model: type[BaseModel]) -> str:
    first = invalid.errors()[0]
    if not first["loc"]:
        return "expected one JSON object on each line"
    name = str(first["loc"][0])
    if first["type"] == "missing" or first["input"] is None:
        return f'"{name}" is missing'
    return f'"{name}" must be {model.model_fields[name].description}'
