"""Scenes as pixels, without `savefig`: its settings are the user's, and it is slow to set up."""

import contextlib
import io
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from regwidgets.engine import glyphs
from regwidgets.engine.export import caption
from regwidgets.engine.readout import Spans
from regwidgets.engine.recorder import Recorder
from regwidgets.engine.scene import Scene
from regwidgets.engine.stage import Stage
from regwidgets.engine.theme import DPI, Theme

Pixels = NDArray[np.uint8]  # rows × columns × RGBA


class _Renderer(RendererAgg):
    """Draws a box for a letter that no font has, where matplotlib would also warn of each."""

    prefers_outlines = True  # from `Labels`, which has them ready: laying out `Text` is slow

    def draw_text(self, gc: Any, x: float, y: float, s: str, *rest: Any, **options: Any) -> None:
        if not glyphs.has_glyphs(s):
            s, options = _boxed(s), options | {"mtext": None}
        super().draw_text(gc, x, y, s, *rest, **options)  # type: ignore[no-untyped-call]

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        return super().get_text_width_height_descent(_boxed(s), prop, ismath)  # type: ignore[no-untyped-call]

    def pixels(self) -> Pixels:
        return np.asarray(self.buffer_rgba())  # type: ignore[no-untyped-call]


def _boxed(text: str) -> str:
    return "".join(letter if glyphs.has_glyphs(letter) else "□" for letter in text)


@contextlib.contextmanager
def _resolution(figure: Figure, dpi: float) -> Iterator[None]:
    """Only while drawing: an update measures in the pixels of 72 dpi."""
    before, figure.dpi = figure.dpi, dpi
    try:
        yield
    finally:
        figure.dpi = before


def _renderer(figure: Figure) -> _Renderer:
    return _Renderer(round(figure.bbox.width), round(figure.bbox.height), figure.dpi)  # type: ignore[no-untyped-call]


def pixels(figure: Figure, dpi: float) -> Pixels:
    with _resolution(figure, dpi):
        renderer = _renderer(figure)
        figure.draw(renderer)
    drawn = renderer.pixels()
    # Every Text keeps the renderer that drew it, which must not keep the picture.
    RendererAgg.__init__(renderer, 1, 1, dpi)
    return drawn


def caption_pixels(lines: Spans, width: int, theme: Theme, dpi: float) -> list[Pixels]:
    """The strip that goes under a picture `width` wide, if there are any lines."""
    rows = caption.wrap(lines, width)
    if not rows:
        return []
    size = (width / DPI, caption.height(rows) / DPI)
    strip = Figure(size, DPI, facecolor=theme.paper, frameon=True)
    strip.set_layout_engine("none")
    strip.patch.set(antialiased=False, sketch_params=None, path_effects=[])
    caption.write(strip, rows, theme, caption.height(rows))
    return [pixels(strip, dpi)]


class Camera:
    """Takes frame after frame, and draws a backdrop only when it has changed."""

    def __init__(self, dpi: float) -> None:
        self._dpi = dpi
        self._scene: Scene | None = None

    def take(self, scene: Scene) -> Pixels:
        """The scene as it stands. The next call overwrites these pixels."""
        stage = scene.stage
        with _resolution(stage.figure, self._dpi):
            if scene is not self._scene or stage.backdrop_changed:
                self._scene, self._renderer = scene, _renderer(stage.figure)
                self._draw(stage, scene._draw_backdrop)
                self._backdrop = self._renderer.pixels().copy()
                stage.backdrop_changed = False
            canvas = self._renderer.pixels()
            canvas[:] = self._backdrop
            self._draw(stage, scene._draw_moving)
        return canvas

    def _draw(self, stage: Stage, draw: Callable[[Any], None]) -> None:
        Recorder(stage.figure).record(lambda _: draw(self._renderer))  # for matplotlib's lock


def png(image: Image.Image, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, "png", **options)
    return file.getvalue()
