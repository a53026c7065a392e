"""Every frame that an offline page can show, packed small. `browser/offline.js` reads it.

The table is a tree. A branch is one control, with a child for each stop; a leaf holds the values of
all controls and one frame for each look. Menus are nearest the root, since a slider's stops may
depend on them.
"""

import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from types import MappingProxyType

from regwidgets.engine.controls import STOPS, Control, Slider
from regwidgets.engine.export import sweep
from regwidgets.engine.export.links import Tie
from regwidgets.engine.export.packing import Packer, Part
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


class TooLargeError(ValueError):
    """More frames than an offline page can hold."""


def packed(
    renderer: Renderer,
    over: Sequence[Control],
    stops: int | None = None,
    report: Report = lambda done: None,
    ties: Mapping[str, Tie] = MappingProxyType({}),
) -> bytes:
    with renderer.store.lock:
        table = _Table(renderer, over, stops, report, ties)
        content = {
            "tree": table.grow(table.names, {}),
            "frames": table.frames,
            "assets": table.assets,
            "images": bytes(table.packer.images),
            "differences": table.packer.differences,
            "looks": [asdict(look) for look in table.looks],
            "controls": _specs(renderer, over, ties),
            "status": renderer.describe(renderer.store.params()),
            "needsKernel": _needs_kernel(renderer, over, table.lost_gestures),
        }
    return zlib.compress(pack(content))


def _specs(renderer: Renderer, over: Sequence[Control], ties: Mapping[str, Tie]) -> list[Part]:
    """The controls that work come first, and in view, but for those that only follow a link."""
    names = [control.name for control in over]
    unseen = ties.keys() - {control.name for control in renderer.offered(renderer.store.params())}
    working = [
        control.describe()
        | {"place": "off" if control.name in unseen else "main"}
        | ({"channel": ties[control.name].channel} if control.name in ties else {})
        for control in over
    ]
    others = [
        c.describe() | {"needsKernel": True}
        for c in renderer.offered(renderer.store.params())
        if c.name not in names
    ]
    return working + others


def _needs_kernel(renderer: Renderer, over: Sequence[Control], gestures: bool) -> str:
    names = {control.name for control in over}
    lost = ["Greyed controls"] * any(
        control.name not in names for control in renderer.offered(renderer.store.params())
    )
    lost += ["some gestures on the plot"] * gestures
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


class _Table:
    def __init__(
        self,
        renderer: Renderer,
        over: Sequence[Control],
        stops: int | None,
        report: Report,
        ties: Mapping[str, Tie],
    ) -> None:
        self._renderer, self._report, self._scenes = renderer, report, renderer.new_scenes()
        self._followers = {name: tie.slider for name, tie in ties.items() if tie.follows}
        self._most = stops or _stops_each(over)
        # The viewer's first slider turns fastest: that is the one it has made cheap.
        rank = {
            control.name: -i for i, control in enumerate(renderer.controls(renderer.store.params()))
        }
        nested = sorted(over, key=lambda c: (isinstance(c, Slider), rank[c.name]))
        self.names = [control.name for control in nested]
        sides = [
            len(sweep.stops_of(control, renderer.store.params(), self._most)) for control in over
        ]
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
        self.packer = Packer()
        self._first_bytes = self._leaves = 0

    def _refusal(self, limit: str) -> TooLargeError:
        return TooLargeError(
            f"The stops ({self._grid}) make {self._expected:,} frames, and {limit}. "
            "Name fewer controls in over, or pass fewer stops."
        )

    def grow(self, names: Sequence[str], changes: Changes) -> Part:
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
                        self.grow(names[depth + 1 :], {**changes, **stop.changes}) for stop in stops
                    ],
                }
        frames = [self._add(self._frame(values, look)) for look in self.looks]
        self._take_stock()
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

    def _take_stock(self) -> None:
        self._leaves += 1
        self._first_bytes = self._first_bytes or self.packer.size
        each = (self.packer.size - self._first_bytes) / max(self._leaves - 1, 1)
        size = self.packer.size + each * max(self._expected - self._leaves, 0)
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
                self.assets[asset.id] = self.packer.slim(asset.content)
        gestures = frame.content["gestures"]
        scrubs = [g for g in gestures if g["kind"] == "scrub" and g["name"] in self.names]
        self.lost_gestures |= len(scrubs) < len(gestures)
        return self.packer.slim(frame.content | {"gestures": scrubs, "buildMs": 0})

    def _add(self, frame: Part) -> int:
        self.frames.append(frame)
        return len(self.frames) - 1
