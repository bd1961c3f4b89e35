"""A mail server and a chat webhook on loopback."""

import json
import threading
from contextlib import contextmanager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.installations import free_port


class Mailbox:
    def __init__(self):
        self.port, self.received, self.unknown = free_port(), [], set()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.refusal = "550 no such user"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            return self.refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"

    @contextmanager
    def serving(self):
        controller = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60)
        controller.start()
        try:
            yield self
        finally:
            controller.stop()

    @property
    def subjects(self):
        return [(", ".join(to), mail["Subject"].removeprefix("[Coterm] ")) for to, mail in self.received]

    @property
    def last_text(self):
        return self.received[-1][1].get_content() if self.received else ""


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.answering.wait()
        if self.server.status == 200:
            self.server.received.append(payload)
        self.send_response(self.server.status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def chat_webhook():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hook) as server:
        server.received, server.status, server.answering = [], 200, threading.Event()
        server.answering.set()
        server.url = f"json://127.0.0.1:{server.server_port}/hook-secret-1234"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()
