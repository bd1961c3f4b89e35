"""Salesforce's REST API, read-only: one POST signs in, and all else is a GET to the configured address."""

import re
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import requests
from django.conf import settings

from orders.support.plain_text import one_line
from rulebook.errors import CotermError

DATA = "/services/data/v62.0"
TIMEOUT = (10, 130)  # Salesforce gives up on a query after two minutes
RETRY_WAITS = (0.5, 1, 2, 4)
LONGEST_WAIT = 30
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_NEXT_PAGE = re.compile(r"/services/data/[\w./-]+", re.ASCII)
_USAGE = re.compile(r"(?<![\w-])api-usage=(\d+)/(\d+)")
_SETTINGS = ("COTERM_SALESFORCE_URL", "COTERM_SALESFORCE_CLIENT_ID", "COTERM_SALESFORCE_CLIENT_SECRET")
_ADVICE = {
    "REQUEST_LIMIT_EXCEEDED": "The org's daily allowance of API requests is spent. A later sync will catch up.",
    "INVALID_FIELD": "The integration user cannot read a field. Check its permission set.",
    "INVALID_TYPE": "The integration user cannot read an object. Check its permission set and CPQ licence.",
}

Row = dict[str, Any]


class SyncFailed(CotermError):
    pass


class NotFound(SyncFailed):
    pass


def configured_org() -> str:
    if missing := [name for name in _SETTINGS if not getattr(settings, name)]:
        raise SyncFailed(f"Set {', '.join(missing)}: see docs/salesforce.md.")
    try:
        url = urlsplit(settings.COTERM_SALESFORCE_URL)
        is_private = url.scheme == "https" or (url.scheme == "http" and url.hostname in _LOOPBACK)
        if is_private and url.hostname and url.port != 0 and not (url.username or url.password):
            return f"{url.scheme}://{url.netloc}"
    except ValueError:
        pass
    raise SyncFailed("COTERM_SALESFORCE_URL must be like https://acme.my.salesforce.com (http only on loopback).")


class Client:
    def __init__(self, *, spare_pct: int = 0) -> None:
        """`spare_pct` of the org's daily allowance is left to its other integrations."""
        self.org, self._spare_pct = configured_org(), spare_pct
        self.usage: tuple[int, int] | None = None  # requests used, of those allowed
        self._token = ""
        self._fields: dict[str, dict[str, str]] = {}
        self._session = requests.Session()
        self._session.trust_env = self.org.startswith("https")  # a proxy must not see the secret in the clear
        self._session.auth = self._with_token

    def close(self) -> None:
        self._session.close()

    def sign_in(self) -> datetime:
        """Gives the org's time. The reply's `instance_url` is not followed."""
        self._token = ""
        form = {
            "grant_type": "client_credentials",
            "client_id": settings.COTERM_SALESFORCE_CLIENT_ID,
            "client_secret": settings.COTERM_SALESFORCE_CLIENT_SECRET,
        }
        reply, body = self._exchange("POST", "/services/oauth2/token", data=form)
        token = body.get("access_token") if reply.status_code == 200 and isinstance(body, dict) else None
        if not (isinstance(token, str) and re.fullmatch(r"[!-~]+", token)):
            raise SyncFailed(
                f"Salesforce refused the sign-in ({self._complaint(reply, body)}). Check {', '.join(_SETTINGS)}."
            )
        self._token = token
        try:
            return parsedate_to_datetime(reply.headers.get("Date", "")).astimezone(UTC)
        except ValueError:
            return datetime.now(UTC)

    def fields_of(self, sobject: str) -> Mapping[str, str]:
        """By lower-case name, the fields that the integration user can read. Raises NotFound for a hidden object."""
        if sobject not in self._fields:
            fields = self._get(f"{DATA}/sobjects/{sobject}/describe", "fields")["fields"]
            self._fields[sobject] = {field["name"].lower(): field["name"] for field in fields}
        return self._fields[sobject]

    def count(self, soql: str) -> int:
        smallest_page = {"Sforce-Query-Options": "batchSize=200"}
        return int(self._get(f"{DATA}/query", "totalSize", params={"q": soql}, headers=smallest_page)["totalSize"])

    def rows(self, soql: str) -> Iterator[Row]:
        """The next page is fetched while the caller works on this one."""
        page = self._get(f"{DATA}/query", "records", params={"q": soql})
        with ThreadPoolExecutor(1) as ahead:
            while page.get("done") is not True:
                if not _NEXT_PAGE.fullmatch(path := str(page.get("nextRecordsUrl")).removeprefix(self.org)):
                    raise SyncFailed("Salesforce gave part of a result, and no next page in the configured org.")
                following = ahead.submit(self._get, path, "records")
                yield from page["records"]
                page = following.result()
        yield from page["records"]

    def _with_token(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _get(self, path: str, expected: str, **options: Any) -> Row:
        if self._spare_pct and self.usage and 100 * self.usage[0] > (100 - self._spare_pct) * self.usage[1]:
            raise SyncFailed(f"The org has under {self._spare_pct}% of its daily API requests left, so the sync waits.")
        for sign_ins_left in (2, 1, 0):
            reply, body = self._exchange("GET", path, **options)
            if reply.status_code != 401 or not sign_ins_left:
                break
            self.sign_in()
        if reply.status_code == 200 and isinstance(body, dict) and body.get(expected) is not None:
            return body
        complaint = self._complaint(reply, body)
        if "REQUEST_LIMIT_EXCEEDED" in complaint:  # without its figures, so that it is the same failure each time
            raise SyncFailed(f"REQUEST_LIMIT_EXCEEDED. {_ADVICE['REQUEST_LIMIT_EXCEEDED']}")
        advice = "".join(f" {text}" for code, text in _ADVICE.items() if code in complaint)
        raise (NotFound if reply.status_code == 404 else SyncFailed)(f"Salesforce answered {complaint}.{advice}")

    def _exchange(self, method: str, path: str, **options: Any) -> tuple[requests.Response, Any]:
        """Tries again after a fault that may pass. A redirect is not followed."""
        for wait in (*RETRY_WAITS, None):
            try:
                reply = self._session.request(
                    method, self.org + path, timeout=TIMEOUT, allow_redirects=False, **options
                )
            except requests.RequestException as error:
                problem, asked = f"{self.org} cannot be reached ({type(error).__name__}).", ""
            else:
                if found := _USAGE.search(reply.headers.get("Sforce-Limit-Info", "")):
                    self.usage = int(found[1]), int(found[2])
                body = _json_of(reply)
                is_cut_short = reply.status_code == 200 and body is None
                if not (reply.status_code >= 500 or reply.status_code in (408, 429) or is_cut_short):
                    return reply, body
                problem = f"Salesforce keeps answering {self._complaint(reply, body)}."
                asked = reply.headers.get("Retry-After", "")
            if wait is not None:
                time.sleep(min(int(asked), LONGEST_WAIT) if asked.isdecimal() and len(asked) < 9 else wait)
        raise SyncFailed(problem)

    def _complaint(self, reply: requests.Response, body: Any) -> str:
        error = body[0] if isinstance(body, list) and body else body
        keys = ("errorCode", "message", "error", "error_description")
        said = [str(error[key]) for key in keys if error.get(key)] if isinstance(error, dict) else []
        text = one_line(": ".join(said)) or "with something other than its API's reply"
        for secret in filter(None, (settings.COTERM_SALESFORCE_CLIENT_SECRET, self._token)):
            text = text.replace(secret, "***")
        return f"{reply.status_code} {text[:400]}"


def _json_of(reply: requests.Response) -> Any:
    try:
        return reply.json(parse_float=Decimal)
    except (ValueError, ArithmeticError):
        return None
