"""One binary message: a JSON header whose arrays follow it, each distinct one stored once."""

import hashlib
import json
import struct
from dataclasses import dataclass
from functools import cached_property
from typing import Any


def pack(content: Any) -> bytes:
    """`content` is JSON but for `bytes` values, which the header holds as indices into `sizes`."""
    blobs: dict[bytes, int] = {}
    body = json.dumps(
        content,
        default=lambda blob: blobs.setdefault(blob, len(blobs)),
        separators=(",", ":"),
        allow_nan=False,
    )
    header = f'{{"sizes":{[len(blob) for blob in blobs]},"content":{body}}}'.encode()
    parts = [struct.pack("<Q", len(header))]
    for part in (header, *blobs):
        parts += [part, bytes(-len(part) % 8)]  # typed arrays must start on their own size
    return b"".join(parts)


@dataclass(frozen=True, eq=False)
class Asset:
    """Something large that many frames share, and that a view is sent once."""

    content: dict[str, Any]

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(pack(self.content)).hexdigest()[:16]
