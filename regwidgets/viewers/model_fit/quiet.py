"""While a user's model runs: keep what it prints, and its warnings, out of the notebook.

`warnings.catch_warnings` would also silence a cell that is running on another thread. So there is
one filter, for as long as any model runs, whose category matches only on the models' threads.
"""

import contextlib
import threading
import warnings
from collections.abc import Iterator

from regwidgets.engine.guards import guarded

_this_thread = threading.local()
_lock = threading.Lock()
_running = 0


class _MatchesWhileQuiet(type):
    def __subclasscheck__(cls, category: type) -> bool:
        caught = getattr(_this_thread, "caught", None)
        if caught is not None and category is not cls:
            caught.add(category.__name__)
        return caught is not None


class ModelWarning(Warning, metaclass=_MatchesWhileQuiet):
    """As a filter's category, any warning from a thread that is inside `quiet`."""


@contextlib.contextmanager
def quiet() -> Iterator[set[str]]:
    """Gives the kinds of warning that this thread gives in the block."""
    global _running
    with _lock:
        _running += 1
        if not warnings.filters or warnings.filters[0][2] is not ModelWarning:
            warnings.simplefilter("ignore", ModelWarning)
    caught = _this_thread.caught = set[str]()
    try:
        with guarded():
            yield caught
    finally:
        _this_thread.caught = None
        with _lock, contextlib.suppress(ValueError):
            _running -= 1
            if not _running:
                warnings.filters.remove(("ignore", None, ModelWarning, None, 0))  # type: ignore[attr-defined]
