"""Every frame that an offline page can show, packed small. `browser/offline.js` reads it.

The table is a tree. A branch is one control, with a child for each stop; a leaf holds the values of
all controls and one frame for each look. Menus are nearest the root, since a slider's stops may
depend on them.
"""

import hashlib
import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from types import MappingProxyType
from typing import Any

import numpy as np

from regwidgets.engine.controls import STOPS, Control, Slider
from regwidgets.engine.export import sweep
from regwidgets.engine.export.links import LinkedSlider
from regwidgets.engine.export.progress import Report
from regwidgets.engine.packet import pack
from regwidgets.engine.renderer import Renderer
from regwidgets.engine.snapshot import Changes, Params
from regwidgets.engine.theme import Look

MAX_FRAMES = 5_000
MAX_BYTES = 150e6  # before compression, which is what the page holds in memory
_USUAL_FRAMES = 450
_FEWEST_STOPS = 9
_FRAMES_TO_JUDGE_BY = 6
_PHONE = Look(360, stacked=True)
_SUBPIXELS = 16  # positions to a pixel
_MISSING = 1 << 28  # stands for NaN among positions

Part = dict[str, Any]  # any piece of the table, as JSON with `bytes` values


class TooLargeError(ValueError):
    """More frames than an offline page can hold."""


def packed(
    renderer: Renderer,
    over: Sequence[Control],
    stops: int | None = None,
    report: Report = lambda done: None,
    linked: Mapping[str, LinkedSlider] = MappingProxyType({}),
) -> bytes:
    """The compressed table of a page on which the controls `over` work."""
    with renderer.store.lock:
        p = renderer.store.params()
        offered = renderer.offered(p)
        tree = _FrameTree(renderer, over, stops, report, linked)
        content = {
            "tree": tree.subtree(tree.names, {}),
            "frames": tree.frames,
            "assets": tree.assets,
            "images": bytes(tree.encoder.images),
            "differences": tree.encoder.differences,
            "looks": [asdict(look) for look in tree.looks],
            "controls": _specs(offered, over, linked),
            "status": renderer.describe(p),
            "needsKernel": _needs_kernel(offered, over, tree.lost_gestures),
        }
    return zlib.compress(pack(content))


def _specs(
    offered: Sequence[Control], over: Sequence[Control], linked: Mapping[str, LinkedSlider]
) -> list[Part]:
    """The controls that work come first, and in view, but for those that only follow a link."""
    names = [control.name for control in over]
    unseen = linked.keys() - {control.name for control in offered}
    working = [
        control.describe()
        | {"place": "off" if control.name in unseen else "main"}
        | ({"channel": linked[control.name].channel} if control.name in linked else {})
        for control in over
    ]
    others = [c.describe() | {"needsKernel": True} for c in offered if c.name not in names]
    return working + others


def _needs_kernel(offered: Sequence[Control], over: Sequence[Control], gestures: bool) -> str:
    names = {control.name for control in over}
    lost = []
    if any(control.name not in names for control in offered):
        lost.append("greyed controls")
    if gestures:
        lost.append("some gestures on the plot")
    return f"{' and '.join(lost).capitalize()} need a running kernel." if lost else ""


def _stops_each(over: Sequence[Control]) -> int:
    """How many stops each slider may have for the grid to come to about the usual size."""
    room = _USUAL_FRAMES / math.prod(_count(c) for c in over if not isinstance(c, Slider))
    lengths = sorted(_count(c) for c in over if isinstance(c, Slider))
    while lengths and lengths[0] ** len(lengths) <= room:
        room /= lengths.pop(0)
    each = int(room ** (1 / len(lengths))) if lengths else _USUAL_FRAMES
    return min(max(each, _FEWEST_STOPS), 2 * STOPS)


def _count(control: Control) -> int:
    return len(control.describe()["stops"])


class _FrameTree:
    """Draws the frames for every combination of the stops of `over`."""

    def __init__(
        self,
        renderer: Renderer,
        over: Sequence[Control],
        stops: int | None,
        report: Report,
        linked: Mapping[str, LinkedSlider],
    ) -> None:
        self._renderer, self._report, self._scenes = renderer, report, renderer.new_scenes()
        self._followers = {name: link.slider for name, link in linked.items() if link.follows}
        p = renderer.store.params()
        self._most = stops or _stops_each(over)
        # The viewer's first slider turns fastest: that is the one it has made cheap.
        rank = {control.name: -i for i, control in enumerate(renderer.controls(p))}
        nested = sorted(over, key=lambda c: (isinstance(c, Slider), rank[c.name]))
        self.names = [control.name for control in nested]
        sides = [len(sweep.stops_of(control, p, self._most)) for control in over]
        self._expected = math.prod(sides)
        self._grid = " × ".join(f"{n} of {c.name}" for n, c in zip(sides, over, strict=True))
        if self._expected > MAX_FRAMES:
            raise self._refusal(f"an offline page takes {MAX_FRAMES:,}")
        self.looks = [
            replace(look, dark=d) for look in (renderer.look, _PHONE) for d in (False, True)
        ]
        self.frames: list[Part] = []
        self.assets: dict[str, Part] = {}
        self.lost_gestures = False
        self.encoder = _Encoder()
        self._first_bytes = self._leaves = 0

    def _refusal(self, limit: str) -> TooLargeError:
        return TooLargeError(
            f"The stops ({self._grid}) make {self._expected:,} frames, and {limit}. "
            "Name fewer controls in over, or pass fewer stops."
        )

    def subtree(self, names: Sequence[str], changes: Changes) -> Part:
        """The branches for the controls `names`, where those above them have made `changes`."""
        renderer = self._renderer
        try:
            values = sweep.values_at(renderer, changes)
        except ValueError as error:
            failed = self._add({"error": renderer.explain(error)})
            return self._state(renderer.store.params()) | {"frames": [failed] * len(self.looks)}
        p = renderer.store.params(values)
        controls = {control.name: control for control in renderer.controls(p)} | self._followers
        for depth, name in enumerate(names):
            if name in controls:  # a menu may have taken it away
                stops = sweep.stops_of(controls[name], p, self._most)
                return {
                    "name": name,
                    "stops": [stop.position for stop in stops],
                    "texts": [stop.text for stop in stops],
                    "start": next(i for i, stop in enumerate(stops) if not stop.changes),
                    "children": [
                        self.subtree(names[depth + 1 :], {**changes, **stop.changes})
                        for stop in stops
                    ],
                }
        frames = [self._add(self._frame(values, look)) for look in self.looks]
        self._count_leaf()
        return self._state(p) | {"frames": frames}

    def _state(self, p: Params) -> Part:
        controls = self._renderer.controls(p)
        return {
            "values": {control.name: control.position(p) for control in controls},
            "texts": {
                c.name: c.show(getattr(p, c.name)) for c in controls if isinstance(c, Slider)
            },
            "note": self._renderer.note(p),
        }

    def _count_leaf(self) -> None:
        """Report progress, and refuse as soon as the frames so far foretell too large a page."""
        self._leaves += 1
        self._first_bytes = self._first_bytes or self.encoder.size
        each = (self.encoder.size - self._first_bytes) / max(self._leaves - 1, 1)
        size = self.encoder.size + each * max(self._expected - self._leaves, 0)
        if self._leaves >= _FRAMES_TO_JUDGE_BY and size > MAX_BYTES:
            raise self._refusal(
                f"about {size / 1e6:,.0f} MB of drawing where a page takes {MAX_BYTES / 1e6:.0f} MB"
            )
        self._report(self._leaves / self._expected)

    def _frame(self, values: Changes, look: Look) -> Part:
        renderer = self._renderer
        try:
            scene = self._scenes.get(values, look)
            frame = scene.frame(values, slider=self.names[-1] if self.names else None)
        except Exception as error:  # noqa: BLE001 - the page shows it, as the live viewer would
            return {"error": renderer.explain(error)}
        for asset in frame.assets:
            if asset.id not in self.assets:
                self.assets[asset.id] = self.encoder.encode(asset.content)
        gestures = frame.content["gestures"]
        scrubs = [g for g in gestures if g["kind"] == "scrub" and g["name"] in self.names]
        self.lost_gestures |= len(scrubs) < len(gestures)
        return self.encoder.encode(frame.content | {"gestures": scrubs, "buildMs": 0})

    def _add(self, frame: Part) -> int:
        self.frames.append(frame)
        return len(self.frames) - 1


class _Encoder:
    """Rewrites frames with delta encoding, so that they compress well.

    `size` counts the bytes so far. Every image is a stretch of `images`.
    Each of the `differences` is (start, base, length): that stretch is stored less the one at base.
    """

    def __init__(self) -> None:
        self.size = 0
        self.images = bytearray()
        self.differences: list[tuple[int, int, int]] = []
        self._blobs: dict[bytes, bytes] = {}
        self._coded: dict[tuple[str, bytes], Part] = {}
        self._last_images: dict[int, tuple[int, bytes]] = {}  # by length

    def encode(self, part: Part) -> Part:
        """`part` with its positions and images in code, and each array shared with its equals."""
        encoded: Part = {}
        for key, value in part.items():
            if key in ("ops", "masks"):
                encoded[key] = [self.encode(op) for op in value]
            elif key in ("at", "pixels") or (key == "points" and "matrices" not in part):
                known = (key, hashlib.sha256(value).digest())
                if known not in self._coded:
                    code = self._image if key == "pixels" else self._positions
                    self._coded[known] = code(value)
                encoded[key] = self._coded[known]
            else:
                encoded[key] = self._shared(value) if isinstance(value, bytes) else value
                self.size += len(value) if isinstance(value, str) else 0
        return encoded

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
        whole = np.where(np.isnan(points), _MISSING, np.rint(points * _SUBPIXELS)).astype(np.int32)
        whole[:, 1:] -= whole[:, :-1].copy()
        folded = ((whole << 1) ^ (whole >> 31)).astype("<i4").ravel()
        return {"positions": self._shared(folded.view(np.uint8).reshape(-1, 4).T.tobytes())}
