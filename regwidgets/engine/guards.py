"""While a user's function runs: catch what it prints, and turn it away from pyplot.

`sys.stdout` and pyplot's register of figures belong to the whole process, and a cell may be running
on another thread. So the stand-ins act only for a guarded thread, and go when the last one is done.
"""

import contextlib
import io
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from regwidgets.engine.matplotlib_internals import PYPLOT_REGISTER


class PyplotError(RuntimeError):
    """The function drew on a figure of pyplot's, which no viewer shows."""

    __module__ = "builtins"  # keeps our module's name out of the message


class _Thread(threading.local):
    printed: io.StringIO | None = None


_this = _Thread()
_lock = threading.Lock()
_undo = contextlib.ExitStack()
_is_installed = threading.Event()
_guarded_calls = 0
# Kept alive: a `print` under way on another thread holds no reference to its stream.
_stdouts: deque["_Stdout"] = deque(maxlen=8)


@contextlib.contextmanager
def guarded() -> Iterator[io.StringIO]:
    """Gives what this thread prints in the block."""
    global _guarded_calls
    outer = _this.printed
    with _lock:
        _guarded_calls += 1
    try:
        with _lock:
            if not _is_installed.is_set():
                _install()
        _this.printed = io.StringIO()
        yield _this.printed
    finally:
        _this.printed = outer
        with _lock:
            _guarded_calls -= 1
            if not _guarded_calls:
                _undo.close()


def _install() -> None:
    _undo.callback(_is_installed.clear)
    _is_installed.set()
    # pyplot finds no figure, so `plt.show()` is harmless; and it fails to make one.
    answers = {"get_active": lambda: None, "get_all_fig_managers": list, "get_fig_manager": _refuse}
    for name, answer in answers.items():
        if name in vars(PYPLOT_REGISTER):
            _undo.callback(setattr, PYPLOT_REGISTER, name, vars(PYPLOT_REGISTER)[name])
            setattr(PYPLOT_REGISTER, name, _StandIn(getattr(PYPLOT_REGISTER, name), answer))
    if not (_stdouts and _stdouts[-1]._usual is sys.stdout):
        _stdouts.append(_Stdout(sys.stdout))
    sys.stdout = stdout = _stdouts[-1]
    _undo.callback(stdout.step_aside)


def _refuse(_number: object) -> None:
    raise PyplotError(
        "This line draws through pyplot, which the viewer cannot show. Use ax instead: "
        "ax.plot(...), ax.set_title(...), ax.figure.colorbar(...), or table.plot(ax=ax)."
    )


class _StandIn:
    def __init__(self, usual: Callable[..., Any], guarded: Any) -> None:
        self._usual, self._guarded = usual, guarded

    def __call__(self, *arguments: Any) -> Any:
        return (self._usual if _this.printed is None else self._guarded)(*arguments)


class _Stdout:
    def __init__(self, usual: Any) -> None:
        vars(self)["_usual"] = usual

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._usual, name, value)  # IPython wraps `write` for the length of a cell

    def __getattr__(self, name: str) -> Any:
        is_caught = _this.printed is not None and name in ("write", "writelines", "flush")
        return getattr(_this.printed if is_caught else self._usual, name)

    def step_aside(self) -> None:
        if sys.stdout is self:  # or someone has redirected it since, and that is theirs to undo
            sys.stdout = self._usual
