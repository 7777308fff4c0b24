"""Our own keys, and what is signed with them.

The newest key is published and signs nothing yet, so that platforms have it in their caches before
they need it. Rotating adds one, and drops the one that stopped signing a rotation ago.
"""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta
from functools import lru_cache
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.store.database import Database, insert_if_new, now
from grader.store.models import Nonce, SigningKey

ALGORITHM = "RS256"
_KEPT = 3
_SPENT_FOR = timedelta(days=15)  # longer than anything that is spent stays valid


def _keys(session: Session) -> Sequence[SigningKey]:
    return session.scalars(select(SigningKey).order_by(SigningKey.id)).all()


def rotate(session: Session) -> None:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    pem = key.private_bytes(*form, serialization.NoEncryption()).decode()
    session.add(SigningKey(kid=secrets.token_hex(8), pem=pem, created_at=now(session)))
    for old in _keys(session)[:-_KEPT]:
        session.delete(old)


@lru_cache(maxsize=2 * _KEPT)
def _private(pem: str) -> rsa.RSAPrivateKey:
    key = serialization.load_pem_private_key(pem.encode(), None)
    assert isinstance(key, rsa.RSAPrivateKey)
    return key


class Keyring:
    """The keys as they are now. The first are made when they are first needed."""

    def __init__(self, database: Database) -> None:
        with database.reading() as session:
            self.keys, self._now = _keys(session), now(session)
        while len(self.keys) < 2:
            with database.writing() as session:
                rotate(session)
                self.keys = _keys(session)

    def public(self) -> dict[str, Any]:
        facts = {"alg": ALGORITHM, "use": "sig"}
        pairs = ((key.kid, _private(key.pem).public_key()) for key in self.keys)
        numbers = ((kid, RSAAlgorithm.to_jwk(key, as_dict=True)) for kid, key in pairs)
        return {
            "keys": [
                {"kid": kid, "kty": "RSA", "n": k["n"], "e": k["e"], **facts} for kid, k in numbers
            ]
        }

    def sign(self, claims: dict[str, Any], life: timedelta = timedelta(minutes=5)) -> str:
        key = self.keys[-2]
        # A little early, since a platform whose clock is behind refuses what is not yet issued.
        times = {"iat": self._now - timedelta(seconds=5), "exp": self._now + life}
        once = {"jti": secrets.token_hex(16)}
        return jwt.encode(times | once | claims, _private(key.pem), ALGORITHM, {"kid": key.kid})

    def own(self, token: str, purpose: str) -> dict[str, Any]:
        """The claims of what we signed for ourselves, with `purpose` as its audience."""
        try:
            kid = jwt.get_unverified_header(token.encode(errors="replace")).get("kid")
            [key] = [_private(each.pem).public_key() for each in self.keys if each.kid == kid]
            return jwt.decode(token, key, [ALGORITHM], audience=purpose, leeway=60)
        except (jwt.PyJWTError, ValueError):
            raise InputError(f"this {purpose} has expired, or is not ours: start again") from None


def _digest(nonce: str) -> str:
    return hashlib.sha256(nonce.encode(errors="replace")).hexdigest()


def is_spent(session: Session, nonce: str) -> bool:
    return bool(session.scalar(select(Nonce.id).filter_by(hash=_digest(nonce))))


def spend(session: Session, nonce: str) -> bool:
    """True for exactly one of all who try."""
    moment = now(session)
    lapsed = select(Nonce.id).where(Nonce.expires_at < moment).limit(10)
    session.execute(delete(Nonce).where(Nonce.id.in_(lapsed.with_for_update(skip_locked=True))))
    return insert_if_new(session, Nonce, hash=_digest(nonce), expires_at=moment + _SPENT_FOR)
