"""An OpenID Connect provider on loopback: discovery, the code flow with PKCE, and signed ID tokens."""

import base64
import hashlib
import json
import secrets
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, CLIENT_SECRET = "coterm", "the-client-secret"


class Provider(ThreadingHTTPServer):
    """It signs in whoever `person` describes. `token_changes` spoils the ID token, and `down` everything."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key = rsa.generate_private_key(65537, 2048)
        self.person, self.token_changes, self.down, self.challenges = {}, {}, False, {}
        self.discovery_changes, self.scopes_asked = {}, []
        self.bodies = {}  # by path, in place of the proper answers


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, url = self.server, urlsplit(self.path)
        if provider.down:
            self.answer({}, 503)
        elif url.path == "/.well-known/openid-configuration":
            names = {f"{name}_endpoint": f"{provider.issuer}/{name}" for name in ("authorization", "token", "userinfo")}
            names |= {"issuer": provider.issuer, "jwks_uri": f"{provider.issuer}/keys"}
            self.answer(names | provider.discovery_changes)
        elif url.path == "/authorization":
            asked, code = dict(parse_qsl(url.query)), secrets.token_hex()
            provider.challenges[code] = asked["code_challenge"]
            provider.scopes_asked = asked["scope"].split()
            self.answer(
                {}, 302, Location=f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            )
        elif url.path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(provider.key.public_key(), as_dict=True)
            self.answer({"keys": [key | {"kid": "1"}]})
        else:
            self.answer(provider.person, 200 if self.headers["Authorization"] == "Bearer access" else 401)

    def do_POST(self):
        provider, form = self.server, dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
        if form["client_secret"] != CLIENT_SECRET or provider.challenges.pop(form["code"], None) != proof:
            return self.answer({"error": "invalid_grant"}, 400)
        claims = provider.person | {"iss": provider.issuer, "aud": CLIENT_ID, "exp": int(time.time()) + 600}
        token = jwt.encode(claims | provider.token_changes, provider.key, "RS256", {"kid": "1"})
        self.answer({"access_token": "access", "token_type": "Bearer", "id_token": token})

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Type": "application/json"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.bodies.get(self.path, body)).encode())

    def log_message(self, *arguments):
        pass
