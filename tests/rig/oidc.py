"""A stand-in for GitHub's OIDC issuer: its keys, and the endpoint where a job asks for a token.

with oidc.issuer() as issuer:
    environment = issuer.job("repo:Acme/fw:environment:licensed")
"""

import json
import secrets
import time
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from rig.http import serving


class Issuer:
    url: str

    def __init__(self):
        self.tokens = []  # every token handed out, for tests that look for leaks
        self._key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        self._jobs = {}

    def job(self, subject, *, audience=None, lifetime=300, bearer=None):
        """The variables of a job with `id-token: write`. `audience` overrides what it asks for."""
        bearer = bearer or secrets.token_hex(16)
        self._jobs[f"Bearer {bearer}"] = subject, audience, lifetime
        return {
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"{self.url}/token?api-version=2.0",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": bearer,
        }

    def handle(self, request):
        url = urlsplit(request.path)
        if url.path == "/jwks":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
            answer = {"keys": [key | {"kid": "rig", "alg": "RS256", "use": "sig"}]}
        elif job := self._jobs.get(request.headers["Authorization"]):
            subject, audience, lifetime = job
            asked = parse_qs(url.query).get("audience", ["the repository's owner"])[0]
            answer = {"value": self._sign(subject, audience or asked, lifetime)}
        else:
            return request.answer(401)
        return request.answer(200, json.dumps(answer).encode())

    def _sign(self, subject, audience, lifetime):
        now = int(time.time())
        claims = {"iss": self.url, "sub": subject, "aud": audience, "jti": secrets.token_hex(8)}
        claims |= {"iat": now, "nbf": now - 5, "exp": now + lifetime}
        token = jwt.encode(claims, self._key, "RS256", headers={"kid": "rig"})
        self.tokens.append(token)
        return token


@contextmanager
def issuer():
    made = Issuer()
    with serving(made.handle) as made.url:
        yield made
