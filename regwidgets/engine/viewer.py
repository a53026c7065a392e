"""The class that every viewer extends."""

import os
from collections.abc import Collection, Sequence
from typing import Any, ClassVar

from matplotlib.figure import Figure

from regwidgets.engine import export
from regwidgets.engine.controls import Slider
from regwidgets.engine.params import Changes, Flag, Names, ParameterError, Params, same
from regwidgets.engine.readout import plain
from regwidgets.engine.scene import Frame, Scene, Scenes, Update
from regwidgets.engine.server import Server
from regwidgets.engine.stage import Stage
from regwidgets.engine.theme import PROJECTOR_ZOOM, WIDTH, Look
from regwidgets.engine.widget import Synced
from regwidgets.text import suggestion

PRESENTATION = ("controls", "panels", "projector")
_WIDGET_OPTIONS = ("layout", "tooltip", "tabbable")


class Viewer(Synced):
    """A picture that is a pure function of its parameters.

    A subclass declares its parameters as `Param` traits, lists its `_controls`, and writes `_draw`.
    """

    TITLE: ClassVar[str] = "Viewer"
    PANELS: ClassVar[tuple[str, ...]] = ()

    controls = Names()
    panels = Names()
    projector = Flag(False)

    _pure = True  # False turns off caching and reading ahead
    _raises_at_first = True  # False shows even the first frame's error in the viewer

    def __init__(self, **options: Any) -> None:
        export.prepare_boxes()
        self._withholds_state = export.mode() != "live"
        of_widget = {name: options.pop(name) for name in _WIDGET_OPTIONS if name in options}
        self._scenes, self._server = Scenes(), Server(self)
        self._last_frame: tuple[Changes, Look, Frame] | None = None
        self._displayed = False
        self._start(options)
        self._remember_as_initial()
        self._store(self._values, (), ())
        # Before the widget opens, so that a viewer that cannot be drawn leaves nothing behind.
        self._post(self._server.frame("", None, self._look, strict=self._raises_at_first))
        super().__init__(**of_widget)
        self.on_msg(Viewer._on_message)

    def _draw(self, stage: Stage, p: Params) -> Update:
        """Build the figure, and return the function that moves it to any parameters.

        Whatever is read from `p` here shapes the backdrop: when it changes, this runs again.
        The update gets its own `p`, sets all that it ever sets, and returns the read-out.
        """
        raise NotImplementedError

    def _note(self, p: Params) -> str:
        """One quiet line under the read-out, such as what was done to the data."""
        return ""

    def _from_control(self, changes: Changes) -> Changes:
        """What a control's changes bring with them that the same changes from Python would not."""
        return changes

    def _at_rest(self) -> None:
        """Called when a control has been released, or Python has set a value."""

    def _explain(self, error: BaseException) -> str:
        """An error as the viewer shows it."""
        if isinstance(error, KeyboardInterrupt):
            return "Interrupted. Move a control to draw again."
        return str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"

    def set(self, **values: Any) -> None:
        """Change several parameters in one step. If any is refused, none changes."""
        self._change(values)

    def reset(self) -> None:
        """Go back to the values and data that the viewer started with."""
        self._change(self._initial, settled=True)

    @property
    def figure(self) -> Figure:
        """The picture as a new matplotlib figure, which later frames do not touch."""
        return export.figure(self)

    @property
    def readout(self) -> str:
        """The text under the picture."""
        with self._lock:
            return "\n".join(plain(self._scene(self._values, self._look).show(self._values)))

    def save(
        self, path: str | os.PathLike[str], over: str | Sequence[str] | None = None, **options: Any
    ) -> None:
        """Write a .png, .svg or .pdf picture, or a .gif or .html that moves `over` controls."""
        export.save(self, path, over, **options)

    def close(self) -> None:
        was_open = self.comm is not None
        super().close()
        if was_open:
            self.layout.close()
            self.__dict__.pop("_repr_mimebundle_", None)  # ipywidgets blanks it; ours says "closed"
            self._scenes, self._last_frame, self._memos = Scenes(), None, {}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def __setattr__(self, name: str, value: Any) -> None:
        if self._values and not (name.startswith("_") or hasattr(type(self), name)):
            self._after({name: value})  # raises with the nearest name; a typo must not pass quietly
        super().__setattr__(name, value)

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        self._displayed = True
        if self._withholds_state and self.comm and export.mode() == "live":
            self._withholds_state = False
            self.send_state()
        if self.comm and self._poster_revision != self._status["revision"]:
            self._post_anew()
        return export.display(self, super()._repr_mimebundle_(**kwargs) if self.comm else None)

    @property
    def _look(self) -> Look:
        """The look of exports, and of a page that has not yet said otherwise."""
        return Look(round(WIDTH / PROJECTOR_ZOOM) if self.projector else WIDTH)

    def _remember_as_initial(self) -> None:
        self._initial = {n: v for n, v in self._values.items() if n not in PRESENTATION}

    def _describe(self, p: Params) -> dict[str, Any]:
        return {
            "title": self.TITLE,
            "note": self._note(p),
            "projector": p.projector,
            "pure": self._pure,
        }

    def _after(self, changes: Changes, before: Changes | None = None) -> Changes:
        values = super()._after(changes, before)
        if changes.get("controls") is not None:
            known = [control.name for control in self._controls(Params(values))]
            _check_names("control", values["controls"], known)
        if changes.get("panels") is not None:
            if not values["panels"]:
                raise ParameterError("panels must name at least one panel, or be None.")
            _check_names("panel", values["panels"], self.PANELS)
        return values

    def _change(self, changes: Changes, *, settled: bool = False) -> None:
        before = self._values
        super()._change(changes, settled=settled)
        if self._values is before or getattr(self._browser, "viewer", None) is self:
            return
        self._at_rest()
        if (self._displayed or self._server.look) and self.comm and self._poster_is_due():
            self._post_anew()

    def _post_anew(self) -> None:
        with self._lock:
            frame = self._server.frame("", None, self._server.look or self._look)
            if frame.content.get("interrupted"):
                raise KeyboardInterrupt
            self._post(frame)

    def _on_message(self, message: Any, buffers: list[Any]) -> None:
        self._browser.viewer = self
        try:
            self._server.handle(message, buffers)
        finally:
            self._browser.viewer = None

    def _scene(self, values: Changes, look: Look) -> Scene:
        return self._scenes.get(self._draw, values, look)

    def _frame(self, values: Changes, look: Look, moved: str | None = None) -> Frame:
        # The frame at rest is mostly the last frame of the drag before it.
        if self._last_frame and not moved:
            last_values, last_look, frame = self._last_frame
            if last_look == look and all(same(last_values[n], values[n]) for n in values):
                return frame
        is_slider = any(c.name == moved and isinstance(c, Slider) for c in self._offered)
        frame = self._scene(values, look).frame(values, look.ratio, moved if is_slider else None)
        self._last_frame = (values, look, frame)
        return frame


def _check_names(kind: str, names: Sequence[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ParameterError(f"There is no {kind} {name!r}.{suggestion(name, known)}")
