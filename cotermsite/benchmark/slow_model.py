"""A model on loopback that takes a fixed time to say that no narrative settles anything."""

import json
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

SECONDS_PER_REPLY = 0.5
_SILENCE = {"kind": "unstated", "kind_quote": "", "availability": "unstated", "availability_quote": ""}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
        lines = [_SILENCE | {"line": json.loads(line)["line"]} for line in re.findall("<line>(.*?)</line>", question)]
        choice = {"message": {"content": json.dumps({"lines": lines})}, "finish_reason": "stop"}
        body = json.dumps({"choices": [choice]}).encode()
        time.sleep(SECONDS_PER_REPLY)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def slow_model() -> Iterator[str]:
    """Its base URL."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
