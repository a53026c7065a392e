"""A progress bar that appears only once an export has proved slow, and leaves nothing behind."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from IPython.core.getipython import get_ipython
from IPython.display import display
from ipywidgets import FloatProgress

PATIENCE_SECONDS = 1.0
_STEP_SECONDS = 0.1
_CELLS = 30

Report = Callable[[float], None]


@contextlib.contextmanager
def progress(label: str) -> Iterator[Report]:
    """Gives a function to call with the share of the work that is done."""
    due = time.monotonic() + PATIENCE_SECONDS
    show: Report | None = None
    make = _widget_bar if hasattr(get_ipython(), "kernel") else _text_bar

    def report(done: float) -> None:
        nonlocal due, show
        if time.monotonic() >= due:
            due = time.monotonic() + _STEP_SECONDS
            show = show or stack.enter_context(make(label))
            show(min(done, 1))

    with contextlib.ExitStack() as stack:
        yield report


@contextlib.contextmanager
def _text_bar(label: str) -> Iterator[Report]:
    def show(done: float) -> None:
        bar = "#" * round(_CELLS * done)
        print(f"\r{label} [{bar:<{_CELLS}}] {done:4.0%}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print("\r" + " " * (len(label) + _CELLS + 8), end="\r", file=sys.stderr, flush=True)


@contextlib.contextmanager
def _widget_bar(label: str) -> Iterator[Report]:
    bar = FloatProgress(0, max=1, description=label)
    # No text/plain, or a notebook's stored outputs would depend on the machine's speed.
    view = {"model_id": bar.model_id, "version_major": 2, "version_minor": 0}
    handle = display({"application/vnd.jupyter.widget-view+json": view}, raw=True, display_id=True)
    try:
        yield lambda done: setattr(bar, "value", done)
    finally:
        handle.update({}, raw=True)
        for widget in (bar, bar.layout, bar.style):
            widget.close()
