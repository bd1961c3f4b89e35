"""Every refusal in one shape: a `detail` to read, and `errors` that name each field at fault."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import pydantic
from django.http import HttpRequest, JsonResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from orders.importing.corpus.field_faults import plainly
from orders.reading.base import ReaderUnavailable
from rulebook.errors import CotermError

MOST_ERRORS = 50


class BadOrder(CotermError):
    def __init__(self, cause: pydantic.ValidationError) -> None:
        self.cause = cause


def problem(status: int, detail: str, errors: Sequence[Mapping[str, str]] = ()) -> JsonResponse:
    return JsonResponse({"detail": detail, "errors": errors}, status=status)


def _invalid(faults: Iterable[tuple[Sequence[str | int], str]]) -> JsonResponse:
    errors = [{"field": _field(place), "message": message} for place, message in islice(faults, MOST_ERRORS)]
    return problem(422, "; ".join(f"{each['field']}: {each['message']}" for each in errors[:3]), errors)


def _field(place: Sequence[str | int]) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:100]}" for step in place)
    return path.removeprefix(".") or "body"


def handle_errors(api: NinjaAPI) -> None:
    @api.exception_handler(AuthenticationError)
    def no_token(request: HttpRequest, error: Any) -> JsonResponse:
        response = problem(401, "Send a token that is in use, as `Authorization: Bearer TOKEN`.")
        response["WWW-Authenticate"] = "Bearer"
        return response

    @api.exception_handler(HttpError)
    def refused(request: HttpRequest, error: Any) -> JsonResponse:
        return problem(error.status_code, str(error))

    @api.exception_handler(ValidationError)
    def bad_query(request: HttpRequest, error: Any) -> JsonResponse:
        faults = (([step for step in each["loc"][1:] if step != "filters"], plainly(each)) for each in error.errors)
        return _invalid(faults)

    @api.exception_handler(BadOrder)
    def bad_order(request: HttpRequest, error: Any) -> JsonResponse:
        return _invalid((each["loc"], plainly(each)) for each in error.cause.errors())

    @api.exception_handler(ReaderUnavailable)
    def no_reader(request: HttpRequest, error: Any) -> JsonResponse:
        return problem(503, "The desk's reader is not set up, so nothing can be checked. `doctor` says why.")
