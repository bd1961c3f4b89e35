"""Model fields that read back exactly as written, on SQLite and PostgreSQL alike."""

import json
from collections.abc import Callable
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Any

from django.core.exceptions import EmptyResultSet, ValidationError
from django.db import models

canonical_json = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str, allow_nan=False).encode
day_text: Callable[[date | None], str] = lru_cache(maxsize=4096, typed=True)(str)  # an import has few distinct days


def figure_text(figure: Decimal | None) -> str | None:
    """The same for equal figures, however many zeros they end in."""
    return None if figure is None else f"{figure.normalize():f}"


@models.Field.register_lookup
class Among(models.Lookup):
    """`in`, for a batch's plain texts or integers, which Django would prepare one at a time."""

    lookup_name, prepare_rhs = "among", False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        if not self.rhs:
            raise EmptyResultSet
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} IN ({', '.join(['%s'] * len(self.rhs))})", [*parameters, *self.rhs]


class _ExactField(models.Field):
    def to_python(self, value: Any) -> Decimal | None:
        if value is None or isinstance(value, Decimal):
            return value
        try:
            number = Decimal(str(value))
        except InvalidOperation:
            number = Decimal("NaN")
        if not number.is_finite():
            raise ValidationError(f'"{value}" is not a number. Write it like 1234.50.')
        return number


class PrintedDecimalField(_ExactField):
    """A Decimal kept as text, since the places that were printed are part of the evidence."""

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else f"{self.to_python(value):f}"

    def from_db_value(self, value: str | None, *args: Any) -> Decimal | None:
        return None if value is None else Decimal(value)


class MillionthsField(_ExactField):
    """A Decimal kept as a whole number of millionths, since the two databases round decimals differently."""

    def get_internal_type(self) -> str:
        return "BigIntegerField"

    def validate(self, value: Decimal | None, model_instance: models.Model | None) -> None:
        super().validate(value, model_instance)
        if value is not None and not (-(10**12) < value < 10**12 and value == round(value, 6)):
            raise ValidationError("Use at most 12 digits before the point and 6 after it.")

    def get_prep_value(self, value: Any) -> int | None:
        number = self.to_python(value)
        return None if number is None else int(number.scaleb(6))

    def from_db_value(self, value: int | None, *args: Any) -> Decimal | None:
        if value is None:
            return None
        places = 6
        while places > 2 and value % 10 == 0:
            value, places = value // 10, places - 1
        return Decimal(value).scaleb(-places)


class JSONTextField(models.Field):
    """JSON kept as canonical text: PostgreSQL's own JSON type reorders keys, which would change a digest."""

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else canonical_json(value)

    def from_db_value(self, value: str | None, *args: Any) -> Any:
        return None if value is None else json.loads(value)


def neighbours_by(date_field: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """`get_next_by_` and `get_previous_by_`, which Django omits for a date that may be empty. 0.1.0 had them."""

    def towards(is_next: bool) -> Callable[..., Any]:
        def neighbour(self: Any, **filters: Any) -> Any:
            if getattr(self, date_field) is None:
                raise self.DoesNotExist(f"This row has no {date_field}, so it has no neighbour by it.")
            return self._get_next_or_previous_by_FIELD(self._meta.get_field(date_field), is_next, **filters)

        return neighbour

    return towards(True), towards(False)
