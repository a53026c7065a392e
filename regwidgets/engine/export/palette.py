"""255 colours for a plot. Flat colours stay exact, which Pillow's own matching does not promise."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from regwidgets.engine.export.raster import Pixels

UNUSED = 255  # the index that no colour gets
_SIZE, _EXACT = UNUSED, 40
_BLOCK = 4096


def _codes(pixels: Pixels) -> NDArray[np.uint32]:
    codes: NDArray[np.uint32] = pixels.view("<u4")[..., 0] & np.uint32(0xFFFFFF)
    return codes


def _rgb(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    return codes.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]


class Palette:
    def __init__(self, samples: Iterable[Pixels]) -> None:
        flat = np.concatenate([_codes(sample).ravel() for sample in samples])
        codes, counts = np.unique(flat, return_counts=True)
        by_use = _rgb(codes[np.argsort(-counts, kind="stable")])
        self._colors = by_use[:_SIZE]
        if len(by_use) > _SIZE:
            rest = by_use[_EXACT :: 1 + len(by_use) // 20_000]
            shades = Image.fromarray(np.ascontiguousarray(rest[None])).quantize(_SIZE - _EXACT)
            chosen = np.array(shades.getpalette(), np.uint8).reshape(-1, 3)[: _SIZE - _EXACT]
            self._colors = np.concatenate([by_use[:_EXACT], chosen])
        self.entries = self._colors.tobytes().ljust(3 * 256, b"\1")
        self._known = np.zeros(1 << 24, np.uint16)  # each colour's index plus one, once seen

    def indices(self, pixels: Pixels) -> NDArray[np.uint8]:
        """The nearest entry for each pixel."""
        codes = _codes(pixels)
        found = self._known.take(codes)
        if not found.all():
            unseen = found == 0
            self._learn(np.unique(codes[unseen]))
            found[unseen] = self._known.take(codes[unseen])
        return (found - 1).astype(np.uint8)

    def _learn(self, codes: NDArray[np.uint32]) -> None:
        entries = self._colors.astype(np.float32)
        halves = (entries**2).sum(axis=1) / 2
        for start in range(0, len(codes), _BLOCK):
            block = codes[start : start + _BLOCK]
            self._known[block] = 1 + (_rgb(block) @ entries.T - halves).argmax(axis=1)

    def image(self, indices: NDArray[np.uint8]) -> Image.Image:
        image = Image.fromarray(indices)
        image.putpalette(self.entries)
        return image
