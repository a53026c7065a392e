"""From a function's signature and some shorthands to a viewer."""

import inspect
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, overload

import ipywidgets
from IPython.core.getipython import get_ipython
from IPython.display import display

from regwidgets.engine.shorthands import UNSET, ControlSpec, LogRange, control_spec, trait_names
from regwidgets.live_viewer.viewer import LiveViewer
from regwidgets.text import suggestion

Drawing = Callable[..., Any]

_OPTIONS = ("pure", "show", "controls", "projector")


@overload
def live(function: Drawing, /, **shorthands: Any) -> LiveViewer: ...
@overload
def live(**shorthands: Any) -> Callable[[Drawing], LiveViewer]: ...
def live(function: Drawing | None = None, /, **shorthands: Any) -> Any:
    """Turn a function that draws on `ax` (or `fig`) into a viewer, and show it.

    Parameters
    ----------
    function : callable
        Its first argument is `ax` or `fig`, and every other gets a control. As a rule `live` is
        used as a decorator, which passes it.
    **shorthands
        Each argument's control, where its default will not do: `(low, high)`, `(low, high, step)`,
        `rw.log(low, high)` or a number for a slider, a list or dict for a menu, True or False for
        a switch, text for a box, and `ipywidgets.fixed(value)` for none.

        Four keywords are options. `pure=True` says that the picture depends on the arguments
        alone, so that frames may be kept and read ahead. `show=False` leaves it to you to display
        the viewer, as in a box. `controls` and `projector` are as for any viewer.

    Returns
    -------
    Viewer
        It has a trait for each argument.

    Examples
    --------
    >>> import regwidgets as rw
    >>> @rw.live(slope=(0, 5))
    ... def line(ax, slope):
    ...     ax.plot([0, 1], [0, slope])
    ...     print("rise", slope)
    >>> line.slope = 3
    >>> line.readout
    'rise 3'
    """
    if function is None:
        return partial(live, **shorthands)
    if not callable(function):
        raise TypeError(
            f"live takes a function, not {function!r}. Name controls, as in live(degree=(1, 9))."
        )
    title = getattr(function, "__name__", "").strip("<>") or "drawing"
    target, parameters, takes_any = _signature(function, title)
    options = {n: shorthands.pop(n) for n in _OPTIONS if n in shorthands and n not in parameters}
    pure, show = options.pop("pure", False), options.pop("show", True)
    if not (isinstance(pure, bool) and isinstance(show, bool)):
        raise ValueError(f"pure and show must be True or False, not {pure!r} and {show!r}.")
    for name in shorthands:
        if name not in parameters and not takes_any:
            known = [*parameters, *_OPTIONS]
            raise TypeError(f"{title} has no argument {name!r}.{suggestion(name, known)}")
    specs, fixed = _specs(title, parameters, shorthands)
    names = trait_names(specs, LiveViewer)
    members = {names[name]: spec.trait for name, spec in specs.items()} | {
        "TITLE": title,
        "__doc__": function.__doc__,
        "_function": staticmethod(function),
        "_fixed": fixed,
        "_on_axes": target != "fig",
        "_arguments": names,
        "_own_controls": [spec.control(names[name], name) for name, spec in specs.items()],
        "_pure": pure,
    }
    viewer: LiveViewer = type(title, (LiveViewer,), members)(**options)
    if show:
        _show_when_the_cell_ends(viewer)
    return viewer


def _signature(function: Drawing, title: str) -> tuple[str, dict[str, Any], bool]:
    """What it draws on, the other arguments with their defaults, and whether it takes any name."""
    parameters = list(inspect.signature(function).parameters.values())
    first = parameters[0].name if parameters else None
    if first not in ("ax", "fig"):
        raise TypeError(
            f"The first argument of {title} must be ax, or fig for several panels. "
            f"Write def {title}(ax, ...), and draw with ax.plot(...)."
        )
    if any(p.kind is p.POSITIONAL_ONLY for p in parameters[1:]):
        raise TypeError(f"live passes arguments by name. Take the / out of {title}'s arguments.")
    named = [p for p in parameters[1:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    return first, {p.name: p.default for p in named}, takes_any


def _specs(
    title: str, defaults: dict[str, Any], shorthands: dict[str, Any]
) -> tuple[dict[str, ControlSpec], dict[str, Any]]:
    """The arguments that get a control, and those that are passed on as they are."""
    specs, fixed = {}, {}
    for name, shorthand in (defaults | shorthands).items():
        if shorthand is UNSET:
            raise TypeError(
                f"The argument {name!r} of {title} has no control. "
                f"Give it one, as in live({name}=(0, 10)), or a default."
            )
        if isinstance(shorthand, ipywidgets.fixed):
            fixed[name] = shorthand.value
        elif name in shorthands:
            specs[name] = control_spec(name, shorthand, defaults.get(name, UNSET))
        elif isinstance(shorthand, Real | str | tuple | list | dict | LogRange | ipywidgets.Widget):
            specs[name] = control_spec(name, shorthand)
    return specs, fixed


def _show_when_the_cell_ends(viewer: LiveViewer) -> None:
    """A `def` shows nothing by itself. By waiting, a cell that does show it gets one output."""
    shell = get_ipython()
    if shell is None:
        return

    def show() -> None:
        shell.events.unregister("post_execute", show)
        if viewer.comm is not None and not viewer._displayed:
            display(viewer)

    shell.events.register("post_execute", show)
