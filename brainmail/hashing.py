"""Ids made from content. Stored ids depend on these functions, so they can never change."""

import hashlib


def stable_id(*parts: str | bytes) -> str:
    """Return 32 hex digits that depend on the parts and on where each one ends."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8, "big"))
        digest.update(data)
    return digest.hexdigest()[:32]


def file_hash(data: bytes) -> str:
    """Return the SHA-256 by which a blob is stored, synced and exported."""
    return hashlib.sha256(data).hexdigest()
