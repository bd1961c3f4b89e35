"""A stand-in for Salesforce on loopback, for the benchmark and the tests. It knows only the SOQL that the sync writes.

As a real org does, it fails a query that names a field or an object that it lacks, and hides deleted rows.
"""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

CLIENT_ID, CLIENT_SECRET = "stand-in", "a-secret-for-loopback"
Row = dict[str, Any]
Reply = tuple[int, Any]
_QUERY = re.compile(r"SELECT (.+) FROM (\w+) WHERE (.+?)(?: ORDER BY (\w+))?")


def refusal(status: int, code: str, message: str = "") -> Reply:
    return status, [{"errorCode": code, "message": message}]


def _lookup(relationship: str) -> str:
    return relationship[:-1] + "c" if relationship.endswith("__r") else f"{relationship}Id"


class Org:
    """`objects` may be changed between queries."""

    def __init__(self, objects: dict[str, list[Row]]) -> None:
        self.objects = objects
        self.reindex()

    def reindex(self) -> None:
        self._by_id = {row["Id"]: row for rows in self.objects.values() for row in rows}

    def value(self, row: Row, path: str) -> Any:
        *relationships, field = path.split(".")
        for each in relationships:
            row = self._by_id.get(row.get(_lookup(each)), {})
        return row.get(field)

    def fields(self, sobject: str) -> set[str]:
        return set().union(*self.objects[sobject])

    def select(self, soql: str) -> tuple[list[Row], list[str]]:
        """The rows and their columns. Raises LookupError, with Salesforce's error code."""
        if not (found := _QUERY.fullmatch(soql)):
            raise LookupError("MALFORMED_QUERY")
        columns, sobject, where, order = found[1].split(", "), found[2], found[3], found[4]
        if sobject not in self.objects:
            raise LookupError("INVALID_TYPE")
        self.reindex()
        rows, known = self.objects[sobject], set().union(*map(self.fields, self.objects))
        if rows and not known >= {column.rpartition(".")[2] for column in columns}:
            raise LookupError("INVALID_FIELD")
        rows = [row for row in rows if not row["IsDeleted"]]
        for condition in where.split(" AND "):
            tests = [self._test(each) for each in condition.removeprefix("(").split(" OR ")]
            rows = [row for row in rows if any(test(row) for test in tests)]
        return sorted(rows, key=lambda row: row[order]) if order else rows, columns

    def _test(self, comparison: str) -> Callable[[Row], bool]:
        path, sign, literal = comparison.rstrip(")").split(" ", 2)
        if sign == "IN":
            ids = set(re.findall(r"'(\w+)'", literal))
            return lambda row: self.value(row, path) in ids
        if sign == ">":
            after = datetime.fromisoformat(literal)
            return lambda row: bool(stamp := self.value(row, path)) and datetime.fromisoformat(stamp) > after
        unwanted = json.loads(literal)
        return lambda row: self.value(row, path) is not unwanted

    def shaped(self, rows: list[Row], columns: list[str]) -> list[Row]:
        own, parents = list[str](), dict[str, list[str]]()
        for step, _, rest in (column.partition(".") for column in columns):
            (parents.setdefault(step, []) if rest else own).append(rest or step)
        shaped = [{field: row.get(field) for field in own} for row in rows]
        for step, rests in parents.items():
            ids = [row.get(_lookup(step)) for row in rows]
            found = [each for each in set(ids) if each in self._by_id]
            by_id = dict(zip(found, self.shaped([self._by_id[each] for each in found], rests), strict=True))
            for each, parent in zip(shaped, ids, strict=True):
                each[step] = by_id.get(parent)
        return shaped


class SalesforceServer(ThreadingHTTPServer):
    def __init__(self, org: Org, page_size: int = 2000) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.org, self.page_size, self.url = org, page_size, f"http://127.0.0.1:{self.server_port}"
        self.requests: list[tuple[str, str]] = []  # each one's method, and its query or path
        self.tokens: set[str] = set()
        self.allowance = 100_000
        self.interfere: Callable[[str], Reply | None] = lambda asked: None
        self._cursors: list[tuple[list[Row], list[str]]] = []

    @property
    def settings(self) -> dict[str, str]:
        values = {"URL": self.url, "CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": CLIENT_SECRET}
        return {f"COTERM_SALESFORCE_{name}": value for name, value in values.items()}

    @contextmanager
    def serving(self) -> Iterator["SalesforceServer"]:
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        with self:
            try:
                yield self
            finally:
                self.shutdown()

    def sign_in(self, form: dict[str, list[str]]) -> Reply:
        if form != {"grant_type": ["client_credentials"], "client_id": [CLIENT_ID], "client_secret": [CLIENT_SECRET]}:
            return 400, {"error": "invalid_client", "error_description": "invalid client credentials"}
        self.tokens.add(token := f"session-{len(self.requests)}")
        return 200, {"access_token": token, "instance_url": f"{self.url}/not-to-be-followed"}

    def answer(self, path: str, soql: str, token: str) -> Reply:
        if token not in self.tokens:
            return refusal(401, "INVALID_SESSION_ID", "Session expired or invalid")
        if len(self.requests) > self.allowance:
            return refusal(403, "REQUEST_LIMIT_EXCEEDED", "TotalRequests Limit exceeded.")
        if (found := re.fullmatch(r"/services/data/v\d+\.0/sobjects/(\w+)/describe", path)) and (
            found[1] in self.org.objects
        ):
            return 200, {"fields": [{"name": name} for name in self.org.fields(found[1])]}
        if not (found := re.fullmatch(r"(/services/data/v\d+\.0/query)(?:/01g(\d+)-(\d+))?", path)):
            return refusal(404, "NOT_FOUND", "The requested resource does not exist")
        if soql:
            try:
                self._cursors.append(self.org.select(soql))
            except LookupError as error:
                return refusal(400, str(error))
        cursor, start = (len(self._cursors) - 1, 0) if soql else (int(found[2]), int(found[3]))
        (rows, columns), end = self._cursors[cursor], start + self.page_size
        page = {"totalSize": len(rows), "done": end >= len(rows), "records": self.org.shaped(rows[start:end], columns)}
        return 200, page if page["done"] else page | {"nextRecordsUrl": f"{found[1]}/01g{cursor}-{end}"}


class _Handler(BaseHTTPRequestHandler):
    server: SalesforceServer

    def do_POST(self) -> None:
        self.server.requests.append(("POST", self.path))
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self._send(*self.server.interfere(self.path) or self.server.sign_in(form))

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        soql, token = parse_qs(url.query).get("q", [""])[0], self.headers.get("Authorization", "")
        self.server.requests.append(("GET", soql or url.path))
        reply = self.server.interfere(soql or url.path)
        self._send(*reply or self.server.answer(url.path, soql, token.removeprefix("Bearer ")))

    def _send(self, status: int, body: Any) -> None:
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Sforce-Limit-Info", f"api-usage={len(self.server.requests)}/{self.server.allowance}")
        if 300 <= status < 400:
            self.send_header("Location", f"{self.server.url}/not-to-be-followed")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass
