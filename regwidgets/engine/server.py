"""The kernel's side of the conversation with views. See `browser/session.js` for the other.

A message may `set` one control or gesture, and may `want` frames for some values of one. Its reply
holds the status and those frames. Drawing a frame never changes a parameter.
"""

import time
from dataclasses import asdict
from typing import Any, Protocol

from regwidgets.engine.controls import Control
from regwidgets.engine.gestures import Gesture
from regwidgets.engine.packet import pack
from regwidgets.engine.renderer import Renderer
from regwidgets.engine.scene import Frame
from regwidgets.engine.snapshot import Changes, Params
from regwidgets.engine.theme import WIDTH, Look

BATCH_SECONDS = 0.02  # the longest that reading ahead may hold up a cell, give or take a frame
_VIEWS_KEPT = 8
_NARROWEST, _LOWEST = 200, 240  # pixels; a smaller figure would be all labels


class Widget(Protocol):
    """The side of a viewer that holds the connection, and makes the changes that views ask for."""

    _offered: list[Control]

    @property
    def _status(self) -> Any: ...
    def _from_control(self, changes: Changes) -> Changes: ...
    def _change(self, changes: Changes) -> None: ...
    def _at_rest(self) -> None: ...
    def reset(self) -> None: ...
    def send(self, content: Any, buffers: Any = None) -> None: ...


class Server:
    """Answers the messages of one viewer's views."""

    def __init__(self, renderer: Renderer, widget: Widget) -> None:
        self._renderer, self._store, self._widget = renderer, renderer.store, widget
        self.look: Look | None = None  # of the view that spoke last
        self._assets_sent: dict[str, set[str]] = {}
        self._stroke: tuple[object, Gesture, Params] | None = None

    def handle(self, message: Any, buffers: list[Any]) -> None:
        try:
            seq, view, look = int(message["seq"]), str(message["view"]), _look(message["look"])
            change, want = message.get("set"), message.get("want")
            held = set(map(str, message.get("have", ())))
            if change is not None:
                value = bytes(buffers[0]) if buffers else change["value"]
                changed, final = str(change["name"]), bool(change["final"])
            if want is not None:
                wanted, values = str(want["name"]), list(want["values"])
        except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError):
            return  # not one of ours
        self.look = look
        error = self._set(changed, value, final, look) if change else None
        frames = self._frames(wanted, values, look) if want else []
        sent = self._assets_sent[view] = self._assets_sent.pop(view, set()) | held
        for oldest in list(self._assets_sent)[:-_VIEWS_KEPT]:
            del self._assets_sent[oldest]
        assets = {a.id: a.content for frame in frames for a in frame.assets if a.id not in sent}
        sent.update(assets)
        reply = {"seq": seq, "view": view, "status": self._widget._status, "error": error}
        packet = pack({"frames": [frame.content for frame in frames], "assets": assets})
        self._widget.send(reply, [packet])

    def _set(self, name: str, value: Any, final: bool, look: Look) -> str | None:
        try:
            if name == "_reset":
                self._widget.reset()
            else:
                self._widget._change(self._changes(name, value, look))
            if final:
                self._widget._at_rest()
        except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001 - shown in the viewer
            return self._renderer.explain(error)
        return None

    def _frames(self, name: str, values: list[Any], look: Look) -> list[Frame]:
        frames: list[Frame] = []
        deadline = time.perf_counter() + BATCH_SECONDS
        for value in values:
            frames.append(self.frame(name, value, look))
            if time.perf_counter() > deadline:
                break
        return frames

    def frame(self, name: str, value: Any, look: Look, *, strict: bool = False) -> Frame:
        """The picture with control `name` at `value`, or as things stand if there is no name."""
        started = time.perf_counter()
        with self._store.lock:
            try:
                values = self._store.values
                if name:
                    values = self._store.after(self._changes(name, value, look))
                frame = self._renderer.frame(values, look, self._control(name))
            except (Exception, KeyboardInterrupt) as error:
                if strict:
                    raise
                interrupted = isinstance(error, KeyboardInterrupt)
                frame = Frame({"error": self._renderer.explain(error), "interrupted": interrupted})
            stamp = {"revision": self._widget._status["revision"], "look": asdict(look)}
        stamp["ms"] = round(1000 * (time.perf_counter() - started), 1)
        return Frame(frame.content | stamp, frame.assets)

    def _control(self, name: str) -> Control | None:
        return next((control for control in self._widget._offered if control.name == name), None)

    def _changes(self, name: str, value: Any, look: Look) -> Changes:
        if name == "projector":
            return {"projector": value}
        if not isinstance(value, dict):
            control = self._control(name)
            if control is None:
                raise ValueError(f"This viewer has no control {name!r} now.")
            return self._widget._from_control(control.changes(self._store.params(), value))
        stroke = (name, value["stroke"])
        with self._store.lock:
            if self._stroke is None or self._stroke[0] != stroke:
                gestures = self._renderer.scene(self._store.values, look).stage.gestures
                found = [g for g in gestures if g.name == name and isinstance(g, Gesture)]
                if not found:
                    raise ValueError(f"This viewer has no gesture {name!r} now.")
                self._stroke = (stroke, found[0], self._store.params())
            _, gesture, at_press = self._stroke
            return gesture.changes(
                at_press if gesture.kind == "drag" else self._store.params(), value
            )


def _look(wire: Any) -> Look:
    width = min(max(int(wire["width"]), _NARROWEST), WIDTH)
    height = None if wire.get("height") is None else max(int(wire["height"]), _LOWEST)
    ratio = 2 if wire["ratio"] > 1 else 1
    return Look(width, bool(wire["stacked"]), bool(wire["dark"]), ratio, height)
