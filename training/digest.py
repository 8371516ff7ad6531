"""The fingerprints by which a run knows its data again, and a teacher its labels."""

from collections.abc import Iterable
from hashlib import sha256


def digest_of(values: Iterable[object], after: str = "") -> str:
    """Of the values' `repr`, so stored runs resume only while that stays the same. `after` is a digest to extend."""
    digest = sha256(after.encode())
    for value in values:
        digest.update(ascii(value).encode())
    return digest.hexdigest()
