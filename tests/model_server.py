"""A scripted model on loopback that speaks both providers' protocols.

with ModelServer() as server:
    server.script(error(429, headers={"Retry-After": "1"}), readings(reading(1, "new-product", "Net new")))
    coterm("check_orders", folder, "--reader", "model", **server.settings())

A step is a Reply, or a function from the Received request to one. Once the script runs out, `default` answers.
"""

import json
import re
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789abcdef"
PROVIDERS = ("openai-compatible", "anthropic")


@dataclass
class Reply:
    text: str = ""
    ending: str = "stop"  # or "length" or "refusal"
    status: int = 200
    headers: dict = field(default_factory=dict)
    raw: bytes | None = None  # sent instead of the provider's envelope
    delay: float = 0
    drip: float = 0  # seconds between bytes
    hang_up: bool = False


@dataclass
class Received:
    path: str
    headers: dict
    text: str
    at: float

    @property
    def body(self):
        return json.loads(self.text)

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def lines(self):
        """The lines that `model` or `cascade` asked about."""
        return [json.loads(each) for each in re.findall(r"<line>(.*?)</line>", self.user)]


def reading(line, kind="unstated", kind_quote="", availability_quote="", **changes):
    availability = "stated" if availability_quote else "unstated"
    return {
        "line": line,
        "kind": kind,
        "kind_quote": kind_quote,
        "availability": availability,
        "availability_quote": availability_quote,
    } | changes


def readings(*lines, **options):
    return Reply(json.dumps({"lines": lines}), **options)


def silence(received, **options):
    """Every narrative leaves its columns standing."""
    return readings(*(reading(line["line"]) for line in received.lines), **options)


def error(status, code="error", message="Something went wrong.", **options):
    body = {"type": "error", "error": {"type": code, "code": code, "message": message}}
    return Reply(status=status, raw=json.dumps(body).encode(), **options)


def _openai(reply, model):
    refused = reply.ending == "refusal"
    message = {"content": None if refused else reply.text, "refusal": (reply.text or "No.") if refused else None}
    return {
        "model": model,
        "choices": [{"message": message, "finish_reason": "stop" if refused else reply.ending}],
        "usage": {"prompt_tokens": 500, "completion_tokens": 80, "prompt_tokens_details": {"cached_tokens": 200}},
    }


def _anthropic(reply, model):
    return {
        "model": model,
        "content": [{"type": "thinking", "thinking": "Let me see."}, {"type": "text", "text": reply.text}],
        "stop_reason": {"stop": "end_turn", "length": "max_tokens"}.get(reply.ending, reply.ending),
        "usage": {
            "input_tokens": 300,
            "cache_read_input_tokens": 200,
            "cache_creation_input_tokens": None,
            "output_tokens": 80,
        },
    }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        received = Received(self.path, {k.lower(): v for k, v in self.headers.items()}, text, time.monotonic())
        reply = self.server.reply_to(received)
        if reply.hang_up:
            self.close_connection = True
            return
        envelope = _anthropic if self.path.endswith("/messages") else _openai
        body = json.dumps(envelope(reply, received.body["model"])).encode() if reply.raw is None else reply.raw
        self._send(reply, body)

    def do_GET(self):
        models = {"data": [{"id": self.server.model, "meta": {"n_ctx": 8192}}]}
        found = self.path == "/v1/models"
        self._send(Reply(status=200 if found else 404), json.dumps(models if found else {}).encode())

    def _send(self, reply, body):
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), "request-id": "req-1", **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        for piece in [bytes([byte]) for byte in body] if reply.drip else [body]:
            self.wfile.write(piece)
            time.sleep(reply.drip)

    def handle(self):
        with suppress(ConnectionError):  # the client gave up, or was killed
            super().handle()

    def log_message(self, *args):
        pass


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, default=silence, model="scripted"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.default, self.model = default, model
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.received, self.most_at_once = [], 0
        self._steps, self._lock, self._at_once = deque(), threading.Lock(), 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def script(self, *steps):
        self._steps.extend(steps)

    def settings(self, provider="openai-compatible"):
        """As environment variables, or for `override_settings`."""
        return {
            "COTERM_PROVIDER": provider,
            "COTERM_BASE_URL": self.url,
            "COTERM_MODEL": self.model,
            "COTERM_API_KEY": KEY,
        }

    def reply_to(self, received):
        with self._lock:
            self.received.append(received)
            step = self._steps.popleft() if self._steps else self.default
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            reply = step(received) if callable(step) else step
            time.sleep(reply.delay)
            return reply
        finally:
            with self._lock:
                self._at_once -= 1
