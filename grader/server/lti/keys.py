"""Make this server's own keys, publish them, and sign with them."""

import functools
import time
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from grader import cache

ALGORITHM = "RS256"
CLOCK_SKEW_SECONDS = 60


def new_key() -> str:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    ).decode()


def public_pem(private_pem: str) -> str:
    public = _loaded(private_pem).public_key()
    return public.public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    ).decode()


def public_jwk(private_pem: str) -> dict[str, str]:
    numbers = RSAAlgorithm.to_jwk(_loaded(private_pem).public_key(), as_dict=True)
    key_id = cache.digest(numbers["n"])[:16]
    return {"kty": "RSA", "alg": ALGORITHM, "use": "sig", "kid": key_id, "n": numbers["n"], "e": numbers["e"]}


def signed(claims: dict[str, Any], private_pem: str, seconds: int) -> str:
    now = int(time.time())
    times = {"iat": now - CLOCK_SKEW_SECONDS, "exp": now + seconds}  # An LMS refuses one from its future.
    return jwt.encode(
        claims | times, _loaded(private_pem), ALGORITHM, {"kid": public_jwk(private_pem)["kid"]}
    )


@functools.lru_cache(2)
def _loaded(private_pem: str) -> rsa.RSAPrivateKey:
    key = serialization.load_pem_private_key(private_pem.encode(), None)
    assert isinstance(key, rsa.RSAPrivateKey)
    return key
