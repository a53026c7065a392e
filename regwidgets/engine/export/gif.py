"""Controls moving from end to end, as an animated GIF."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from regwidgets.engine.controls import STOPS, Control
from regwidgets.engine.export import raster, sweep
from regwidgets.engine.export.caption import note_lines
from regwidgets.engine.export.pictures import resolution
from regwidgets.engine.export.progress import progress
from regwidgets.engine.export.raster import TRANSPARENT, Palette
from regwidgets.engine.readout import Spans
from regwidgets.engine.renderer import Renderer

MAX_PIXELS = 1e9
_SAMPLES = 5  # frames that the palette is made from
_SHORTEST_MS = 20  # browsers slow down anything quicker
_LONGEST_MS = 1000
_PAUSE_MS = 800  # at each end
_MS_PER_CONTROL = 6000  # unless `seconds` is given


def animation(
    renderer: Renderer,
    over: str | Sequence[str] | None = None,
    *,
    caption: bool = True,
    dark: bool = False,
    dpi: float | None = None,
    seconds: float | None = None,
    stops: int = STOPS + 40,
) -> bytes:
    """Several controls take turns. `seconds` is the time for all of them."""
    with renderer.store.lock, progress("Saving") as report:
        controls = sweep.chosen(renderer, over)
        if not controls:
            raise ValueError(
                "This viewer has no control for a .gif file to move. Save a .png file."
            )
        if seconds:
            stops = min(stops, max(2, int(1000 * seconds / _SHORTEST_MS / len(controls))))
        p = renderer.store.params()
        visits = [(c, stop) for c in controls for stop in sweep.stops_of(c, p, stops)]
        source = _Frames(renderer, caption, dark, dpi or resolution(renderer, 4 / 3))
        _check_size(source.draw(*visits[0]), len(visits))
        samples = np.unique(np.linspace(0, len(visits) - 1, _SAMPLES).astype(int))
        palette = Palette(part for i in samples for part in source.draw(*visits[i]))
        frames = []
        for visit in visits:
            frames.append(np.concatenate([palette.indices(part) for part in source.draw(*visit)]))
            report(0.8 * len(frames) / len(visits))
        step = min(_MS_PER_CONTROL * len(controls) / len(frames), _LONGEST_MS)
        step = 1000 * seconds / len(frames) if seconds else step
        return _encode(frames, palette, max(_SHORTEST_MS, 10 * round(step / 10)))


def _check_size(parts: list[raster.Pixels], frames: int) -> None:
    pixels = frames * sum(part.size // 4 for part in parts)
    if pixels > MAX_PIXELS:
        raise ValueError(
            f"{frames:,} frames would make {pixels / 1e6:,.0f} megapixels, and a .gif file takes "
            f"{MAX_PIXELS / 1e6:,.0f}. Pass a lower dpi or fewer stops."
        )


class _Frames:
    """Draws a GIF's frames, in scenes of its own: it resets their `backdrop_changed`."""

    def __init__(self, renderer: Renderer, caption: bool, dark: bool, dpi: float) -> None:
        self._renderer, self._caption, self._dpi = renderer, caption, dpi
        self._look = replace(renderer.look, dark=dark)
        self._scenes, self._blitter = renderer.new_scenes(), raster.Blitter(dpi)

    def draw(self, control: Control, stop: sweep.Stop) -> list[raster.Pixels]:
        """The picture, and the caption under it if there is one."""
        renderer = self._renderer
        try:
            values = sweep.values_at(renderer, stop.changes)
            scene = self._scenes.get(values, self._look)
            readout = scene.show(values)
            note = renderer.note(renderer.store.params(values))
        except Exception as error:
            reason = renderer.explain(error)
            raise ValueError(f"At {control.name} = {stop.text}: {reason}") from error
        picture, stage = self._blitter.pixels(scene), scene.stage
        if not self._caption:
            return [picture]
        # A GIF has no slider to show the value, so the caption must.
        setting: Spans = [[(f"{control.label} = {stop.text}", None)]]
        lines = setting + readout + note_lines(note, stage.theme)
        return [picture, *raster.caption_pixels(lines, stage.width, stage.theme, self._dpi)]


def _encode(frames: list[NDArray[np.uint8]], palette: Palette, step_ms: int) -> bytes:
    images = map(palette.image, _differences(frames))
    durations = [step_ms] * len(frames)
    durations[0] = durations[-1] = max(step_ms, _PAUSE_MS)
    file = io.BytesIO()
    next(images).save(
        file,
        "gif",
        save_all=True,
        append_images=images,
        duration=durations,
        loop=0,
        optimize=False,
        disposal=1,  # each frame is laid over the last
        transparency=TRANSPARENT,
        palette=palette.entries,
    )
    return file.getvalue()


def _differences(frames: list[NDArray[np.uint8]]) -> Iterator[NDArray[np.uint8]]:
    """The frames at one height, each clear wherever it is like the one before."""
    height, before = max(map(len, frames)), None
    for frame in frames:
        whole = np.pad(frame, ((0, height - len(frame)), (0, 0)), constant_values=frame[-1, -1])
        yield whole if before is None else np.where(whole == before, np.uint8(TRANSPARENT), whole)
        before = whole
