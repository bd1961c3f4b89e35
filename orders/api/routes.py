"""The routes. Only `checks` and `orders` take a POST."""

from typing import Any

import pydantic
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI, Query, Status
from ninja.errors import HttpError, ValidationError

from orders.api.errors import BadOrder, handle_errors, problem
from orders.api.guards import BearerToken, RateLimit, body_of
from orders.api.results import matching, results_of, review_of, stored_orders
from orders.api.schemas import Filters, Page, Problem, Received, Result, StoredResult
from orders.importing.arrivals import NEW_REVISION
from orders.importing.conductor import Imported, import_orders
from orders.importing.corpus.fixtures import parse_exactly
from orders.importing.corpus.order_objects import OrderFields, draft_from_fields
from orders.intake.drafts import Rejection
from orders.reading.desk import desk_reader
from orders.reporting.findings import order_object
from orders.state.identities import stored_number

api = NinjaAPI(
    title="Coterm",
    version="1",
    description="Checks mid-term orders. It reports findings, and never books, approves or reprices.",
    urls_namespace="api",
    auth=BearerToken("view_orderstate"),
    throttle=RateLimit(),
    openapi_url=None,  # served below, behind a token
    docs_url=None,
)
handle_errors(api)

_IMPORTER = BearerToken("import_orders")
_REFUSALS = dict.fromkeys((401, 403, 429), Problem)
_POST_REFUSALS = _REFUSALS | dict.fromkeys((400, 409, 411, 413, 422, 503), Problem)
_WAY_BACK = 'ask the desk to upload it with "Make current"'  # no route makes content current
_SCHEMAS = "#/components/schemas/"
_EXAMPLE = {
    "order": "Q-1001",
    "agreement": "MSA-1",
    "order_date": "2026-09-05",
    "term_start": "2026-01-01",
    "term_end": "2026-12-31",
    "convention": "actual-days",
    "lines": [
        {
            "sku": "CORE",
            "type": "Expansion",
            "quantity": 10,
            "unit_price": "210.00",
            "protected_price": "200.00",
            "service_start": "2026-09-19",
            "coterm_end": "2026-12-31",
            "extended": "598.29",
        }
    ],
}
# The routes read the body themselves, because a line's citation is its object as it was sent.
_TAKES_AN_ORDER = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": {"$ref": f"{_SCHEMAS}OrderFields"}, "example": _EXAMPLE}},
    }
}


@api.post(
    "checks",
    auth=_IMPORTER,
    response={200: Result} | _POST_REFUSALS,
    operation_id="check_order",
    openapi_extra=_TAKES_AN_ORDER,
)
def check_order(request: HttpRequest) -> dict[str, Any]:
    """Checks an order against the stored records, and stores nothing."""
    return order_object(_imported(request, dry_run=True).finding)


@api.post(
    "orders",
    auth=_IMPORTER,
    response={200: Received, 201: Received} | _POST_REFUSALS,
    operation_id="import_order",
    openapi_extra=_TAKES_AN_ORDER,
)
def import_order(request: HttpRequest) -> Any:
    """Takes an order in for review, as an upload does: 201 for new content, and 200 for content already stored."""
    imported = _imported(request, dry_run=False)
    review = review_of(request, stored_orders().get(number=imported.finding.number))
    result = order_object(imported.finding) | review
    result |= {"arrival": imported.arrival, "remark": imported.remark}
    return Status(201 if imported.arrival in NEW_REVISION else 200, result)


@api.get("orders", response={200: Page, 422: Problem} | _REFUSALS, operation_id="list_orders")
def list_orders(request: HttpRequest, filters: Query[Filters]) -> dict[str, Any]:
    """Stored orders with their current results, in the order of their first arrival."""
    if unknown := sorted(set(request.GET) - set(Filters.model_fields)):
        known = f"there is no such filter; choose from {', '.join(Filters.model_fields)}"
        raise ValidationError([{"loc": ("query", name), "msg": known} for name in unknown])
    if repeated := [name for name, values in request.GET.lists() if len(values) > 1 and name != "status"]:
        raise ValidationError([{"loc": ("query", name), "msg": "give it only once"} for name in repeated])
    states, end = matching(filters), filters.offset + filters.limit
    count, query = states.count(), request.GET.copy()
    query["offset"] = str(end)
    return {
        "count": count,
        "next": request.build_absolute_uri(f"?{query.urlencode()}") if end < count else None,
        "items": results_of(request, list(states[filters.offset : end])),
    }


@api.get("orders/{path:number}", response={200: StoredResult, 404: Problem} | _REFUSALS, operation_id="get_order")
def get_order(request: HttpRequest, number: str) -> dict[str, Any]:
    """One stored order with its current result."""
    if "\0" in number or (state := stored_orders().filter(number=stored_number(number)).first()) is None:
        raise HttpError(404, "No stored order has that number.")
    return results_of(request, [state])[0]


@api.get("openapi.json", include_in_schema=False)
def get_schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(openapi_schema())


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return problem(404, "There is no such route. openapi.json lists them; none ends in a slash.")


def openapi_schema() -> dict[str, Any]:
    schema = api.get_openapi_schema()
    order = OrderFields.model_json_schema(ref_template=_SCHEMAS + "{model}")
    schema["components"]["schemas"] |= order.pop("$defs") | {"OrderFields": order}
    return schema


def _imported(request: Any, *, dry_run: bool) -> Imported:
    try:
        fields = parse_exactly(body_of(request).decode("utf-8-sig"))
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise HttpError(400, f"The body is not JSON in UTF-8: {str(error)[:200]}") from None
    try:
        draft = draft_from_fields(fields, f"the API ({request.auth.name})")
    except pydantic.ValidationError as error:
        raise BadOrder(error) from None
    as_sent: dict[str, Any] = {"dry_run": True, "alone": True} if dry_run else {"wait": False}
    items = import_orders([draft], reader=desk_reader(), actor=str(request.auth), way_back=_WAY_BACK, **as_sent)
    outcomes = list(items)
    if refusals := [
        f"Order {item.order} is refused: {item.cause}." for item in outcomes if isinstance(item, Rejection)
    ]:
        raise HttpError(409, " ".join(refusals))
    return next(item for item in outcomes if isinstance(item, Imported))
