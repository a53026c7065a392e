"""The picture that a notebook stores: the frame at rest, with its read-out."""

import base64
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from regwidgets.engine.export import raster
from regwidgets.engine.export.palette import Palette
from regwidgets.engine.export.pictures import resolution
from regwidgets.engine.readout import plain
from regwidgets.engine.theme import WIDTH

if TYPE_CHECKING:
    from regwidgets.engine.viewer import Viewer

_MOST_COLORS = 20_000  # more is a colour photograph, which a palette would band


@dataclass(frozen=True)
class Still:
    png: str  # in base 64
    alt: str
    width: int = WIDTH


def still(viewer: "Viewer", *, quick: bool = False) -> Still:
    """Sharp and small. A `quick` one is neither, but holds up the live picture least."""
    dpi = resolution(viewer, 1 if quick else 1.5)
    with viewer._lock:
        scene = viewer._scene(viewer._values, viewer._look)
        readout = scene.show(viewer._values)
        picture = raster.pixels(scene.stage.figure, dpi)
        note = viewer._note(viewer._params)
    lines = readout + ([[(note, scene.stage.theme.muted)]] if note else [])
    pixels = np.concatenate([picture, *raster.caption_pixels(scene.stage, lines, dpi)])
    image = Image.fromarray(pixels).convert("RGB")
    if quick:
        png = raster.png(image, compress_level=1)
    elif image.getcolors(_MOST_COLORS):
        palette = Palette([pixels])
        png = raster.png(palette.image(palette.indices(pixels)), optimize=True)
    else:
        png = raster.png(image.resize((WIDTH, round(image.height * WIDTH / image.width))))
    return Still(base64.b64encode(png).decode(), ". ".join([viewer.TITLE, *plain(lines)]))
