"""An OpenID Connect provider on loopback: the code flow, with signed tokens, for a few kinds of people."""

import json
import time
import uuid
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

TENANT = "72f988bf-0000-41af-91ab-2d7cd011db47"
GROUPS = [str(uuid.uuid5(uuid.NAMESPACE_OID, str(number))) for number in range(200)]
PEOPLE = {
    "ann": {"email": "Ann@hospital.example", "email_verified": True},
    "bob": {"email": "<b>bob</b>@elsewhere.example", "email_verified": True},
    "cyd": {"email": "cyd@hospital.example", "email_verified": False},
    # As from Entra ID, with the most groups that it names: a token of 11 KB.
    "dev": {"preferred_username": "dev@hospital.example", "tid": TENANT, "oid": "0d", "groups": GROUPS},
    "eve": {"email": "eve@hospital.example", "email_verified": True, "aud": "another-app"},
}
KEY = RSAKey.generate_key(2048, auto_kid=True)


class Provider(BaseHTTPRequestHandler):
    @property
    def issuer(self):
        return f"http://127.0.0.1:{self.server.server_port}"

    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if url.path == "/authorize":
            # The code carries all that the token needs, so the provider keeps no state.
            answers = {name: {"code": f"{name} {query['nonce']}"} for name in PEOPLE}
            answers["cancel"] = {"error": "access_denied"}
            back = f"{query['redirect_uri']}?state={query['state']}"
            links = [
                f'<p><a href="{back}&{urlencode(answer)}">{name}</a>' for name, answer in answers.items()
            ]
            self.reply("".join(links), "text/html")
        elif url.path == "/logout":
            self.reply(f'<a href="{query["post_logout_redirect_uri"]}">Back to the app</a>', "text/html")
        elif url.path == "/keys":
            self.reply(json.dumps(KeySet([KEY]).as_dict(private=False)))
        elif url.path.startswith("/down"):
            self.send_error(503)
        else:
            paths = {
                "issuer": "",
                "authorization_endpoint": "/authorize",
                "token_endpoint": "/token",
                "end_session_endpoint": "/logout",
                "jwks_uri": "/keys",
            }
            self.reply(json.dumps({name: self.issuer + path for name, path in paths.items()}))

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        name, nonce = form["code"].split()
        now, person = int(time.time()), PEOPLE[name]
        claims = {
            "iss": self.issuer,
            "aud": "graphgonet",
            "iat": now,
            "exp": now + 300,
            "nonce": nonce,
            "sub": name,
        }
        token = jwt.encode({"alg": "RS256", "kid": KEY.kid}, claims | person, KEY)
        self.reply(json.dumps({"access_token": "unused", "token_type": "Bearer", "id_token": token}))

    def reply(self, body, kind="application/json"):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())
