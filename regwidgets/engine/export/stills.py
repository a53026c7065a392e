"""The picture that a notebook stores: the frame at rest, with its read-out and note."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from regwidgets.engine.export import caption, raster
from regwidgets.engine.export.pictures import resolution
from regwidgets.engine.readout import plain
from regwidgets.engine.renderer import Renderer
from regwidgets.engine.theme import DPI, LIGHT, WIDTH

_SHARP = 1.5  # pixels of the file to a pixel of the page
_MOST_COLORS = 20_000  # more is a colour photograph, which a palette would band


@dataclass(frozen=True)
class Still:
    """A PNG, its text alternative, and the width at which a page shows it."""

    png: str  # in base 64
    alt: str
    width: int = WIDTH


def still(renderer: Renderer, *, quick: bool = False) -> Still:
    """Sharp and small. A `quick` one is neither, but holds up the live picture least."""
    dpi = resolution(renderer, 1 if quick else _SHARP)
    with renderer.store.lock:
        scene = renderer.scene(renderer.store.values, renderer.look)
        readout = scene.show(renderer.store.values)
        picture = raster.pixels(scene.stage.figure, dpi)
        note = renderer.note(renderer.store.params())
    stage = scene.stage
    lines = readout + caption.note_lines(note, stage.theme)
    pixels = np.concatenate([picture, *raster.caption_pixels(lines, stage.width, stage.theme, dpi)])
    return Still(_encode(pixels, quick), _sentences([renderer.title, *plain(lines)]))


def stacked(parts: Sequence[Still | str]) -> Still:
    """Pictures and lines of text, one under the other."""
    strips: list[raster.Pixels] = []
    for part in filter(None, parts):
        if isinstance(part, str):
            strips += raster.caption_pixels([[(part, None)]], WIDTH, LIGHT, _SHARP * DPI)
        else:
            image = Image.open(io.BytesIO(base64.b64decode(part.png))).convert("RGBA")
            strips.append(np.asarray(_resized(image, round(_SHARP * WIDTH))))
    alt = _sentences([part if isinstance(part, str) else part.alt for part in parts])
    return Still(_encode(np.concatenate(strips), quick=False), alt)


def _sentences(lines: Sequence[str]) -> str:
    return " ".join(line if line.endswith(".") else f"{line}." for line in lines if line)


def _encode(pixels: raster.Pixels, quick: bool) -> str:
    image = Image.fromarray(pixels).convert("RGB")
    if quick:
        png = raster.png(image, compress_level=1)
    elif image.getcolors(_MOST_COLORS):
        palette = raster.Palette([pixels])
        png = raster.png(palette.image(palette.indices(pixels)), optimize=True)
    else:
        png = raster.png(_resized(image, WIDTH))
    return base64.b64encode(png).decode()


def _resized(image: Image.Image, width: int) -> Image.Image:
    return image.resize((width, round(image.height * width / image.width)))
