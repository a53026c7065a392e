"""Frames rewritten so that they compress well. `browser/offline.js` undoes it."""

import hashlib
import zlib
from typing import Any

import numpy as np

_STEPS = 16  # positions to a pixel
_MISSING = 1 << 28

Part = dict[str, Any]


class Packer:
    """`size` counts the bytes so far. Every image is a stretch of `images`.

    Each of the `differences` is (start, base, length): that stretch is stored less the one at base.
    """

    def __init__(self) -> None:
        self.size = 0
        self.images = bytearray()
        self.differences: list[tuple[int, int, int]] = []
        self._blobs: dict[bytes, bytes] = {}
        self._coded: dict[tuple[str, bytes], Part] = {}
        self._last_images: dict[int, tuple[int, bytes]] = {}  # by length

    def slim(self, part: Part) -> Part:
        """`part` with its positions and images in code, and each array shared with its equals."""
        slim: Part = {}
        for key, value in part.items():
            if key in ("ops", "masks"):
                slim[key] = [self.slim(op) for op in value]
            elif key in ("at", "pixels") or (key == "points" and "matrices" not in part):
                known = (key, hashlib.sha256(value).digest())
                if known not in self._coded:
                    code = self._image if key == "pixels" else self._positions
                    self._coded[known] = code(value)
                slim[key] = self._coded[known]
            else:
                slim[key] = self._shared(value) if isinstance(value, bytes) else value
                self.size += len(value) if isinstance(value, str) else 0
        return slim

    def _shared(self, blob: bytes) -> bytes:
        if blob not in self._blobs:
            self.size += len(blob)
        return self._blobs.setdefault(blob, blob)

    def _image(self, blob: bytes) -> Part:
        """From one stop of a slider to the next, most pixels change by little."""
        start, length, stored = len(self.images), len(blob), blob
        if length in self._last_images:
            base, before = self._last_images[length]
            change = (np.frombuffer(blob, np.uint8) - np.frombuffer(before, np.uint8)).tobytes()
            if len(zlib.compress(change, 1)) < len(zlib.compress(blob, 1)):
                stored = change
                self.differences.append((start, base, length))
        self._last_images[length] = (start, blob)
        self.images += stored
        self.size += length
        return {"image": (start, start + length)}

    def _positions(self, blob: bytes) -> Part:
        """Pairs of floats as steps of 1/16 pixel from the pair before.

        All x come before all y, and low bytes before the next higher; the sign is the lowest bit.
        """
        points = np.frombuffer(blob, "<f4").reshape(-1, 2).T
        whole = np.where(np.isnan(points), _MISSING, np.rint(points * _STEPS)).astype(np.int32)
        whole[:, 1:] -= whole[:, :-1].copy()
        folded = ((whole << 1) ^ (whole >> 31)).astype("<i4").ravel()
        return {"positions": self._shared(folded.view(np.uint8).reshape(-1, 4).T.tobytes())}
