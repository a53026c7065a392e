"""The viewer behind `@live`."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from numbers import Number
from types import MappingProxyType
from typing import Any, ClassVar

from regwidgets import engine as e
from regwidgets.engine.export.sweep import SWEPT
from regwidgets.engine.guards import guarded
from regwidgets.engine.snapshot import same
from regwidgets.live_viewer import limits
from regwidgets.live_viewer.mistakes import short_traceback
from regwidgets.live_viewer.sheet import Sheet

_MOST_LINES, _LONGEST_LINE = 12, 400


class LiveViewer(e.Viewer):
    """A user's drawing function with controls. `live` makes a subclass for each function."""

    _function: ClassVar[Callable[..., Any]]
    _fixed: ClassVar[Mapping[str, Any]]
    _on_axes: ClassVar[bool]
    _arguments: ClassVar[Mapping[str, str]]  # each argument's trait
    _own_controls: ClassVar[Sequence[e.Control]]

    _raises_at_first = False
    _may_run_away = True

    _held: e.Param[limits.Held] = e.Param(MappingProxyType({}))
    _run: e.Param[int] = e.Param(0)

    def __init__(self, **options: Any) -> None:
        self._last_drawn: tuple[e.Changes, limits.Held] | None = None
        super().__init__(**options)
        if self._last_drawn:
            # In place, for once: the first picture already has these limits, so it stays right.
            self._values["_held"] = self._last_drawn[1]
            self._remember_as_initial()

    def refresh(self) -> None:
        """Draw again, as after changing a global that the function reads."""
        self._change({"_run": self._run + 1})

    @property
    def kwargs(self) -> dict[str, Any]:
        """The arguments that the function was last called with, by their own names."""
        return self._call_with(self._values)

    def _call_with(self, values: e.Changes) -> dict[str, Any]:
        return {**self._fixed, **{name: values[trait] for name, trait in self._arguments.items()}}

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        if self._displayed and self.comm is not None and not self._pure:
            self.refresh()
        return super()._repr_mimebundle_(**kwargs)

    def _controls(self, p: e.Params) -> list[e.Control]:
        return list(self._own_controls)

    def _draw(self, stage: e.Stage, p: e.Params) -> e.Update:
        sheet = Sheet(stage, self._on_axes)
        shown: tuple[e.Changes, list[str]] | None = None

        def update(p: e.Params) -> e.Readout:
            nonlocal shown
            values = p._values
            if shown is None or shown[0] is not values:
                shown = None  # a failure leaves half a drawing
                lines = self._call(sheet, values)
                views = limits.Views(stage.figure)
                at_rest = views.refitted(p._held)
                views.hold(at_rest if SWEPT in values else p._held)
                sheet.finish()
                shown, self._last_drawn = (values, lines), (values, at_rest)
            return shown[1]

        return update

    def _call(self, sheet: Sheet, values: e.Changes) -> list[str]:
        """Run the user's function on a clean sheet, and return what it printed."""
        target = sheet.clean()
        with guarded() as printed:
            try:
                result = type(self)._function(target, **self._call_with(values))
            except SystemExit as error:
                raise RuntimeError("The function called exit(). Use return instead.") from error
            except Exception as error:
                vars(error)["_printed"] = _last_lines(printed.getvalue())
                raise
            if isinstance(result, str | Number):
                print(result)
        return _last_lines(printed.getvalue())

    def _at_rest(self) -> None:
        with self._store.lock:
            if not self._was_last_drawn():
                # The frame that is asked for next will show the mistake.
                with contextlib.suppress(Exception):
                    self._renderer.frame(self._values, self._server.look or self._look)
            if not (self._last_drawn and self._was_last_drawn()):
                return
            at_rest = self._last_drawn[1]
        if at_rest != self._held:
            self._change({"_held": at_rest})

    def _was_last_drawn(self) -> bool:
        names = [*self._arguments.values(), "_run", "_held"]
        drawn = self._last_drawn
        return drawn is not None and all(same(drawn[0][n], self._values[n]) for n in names)

    def _explain(self, error: BaseException) -> str:
        trace = isinstance(error, Exception) and short_traceback(error, type(self)._function)
        return "\n".join([trace or super()._explain(error), *getattr(error, "_printed", ())])


def _last_lines(printed: str) -> list[str]:
    lines = printed.splitlines()
    if len(lines) > _MOST_LINES:
        lines = [f"… {len(lines) - _MOST_LINES + 1:,} earlier lines", *lines[1 - _MOST_LINES :]]
    return [line[:_LONGEST_LINE] + "…" * (len(line) > _LONGEST_LINE) for line in lines]
