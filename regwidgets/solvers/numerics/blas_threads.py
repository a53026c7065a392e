"""Running BLAS on one thread.

NumPy and SciPy each bring a BLAS with its own pool of threads, which spin for a while after every
call. When calls to the two alternate, as they do in a solver's loop, the pools fight for the cores
and the loop runs several times slower than it does on one thread.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import scipy.linalg  # noqa: F401 - the controller sees only the libraries that are loaded
from threadpoolctl import ThreadpoolController

_CONTROLLER = ThreadpoolController()
_LOCK = threading.Lock()
_LIMIT = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread, in a `with` block or in a function that this decorates.

    The limit belongs to the whole process, so the last thread to leave puts the old one back.
    """
    global _users
    with _LOCK:
        if _users == 0:
            _LIMIT.enter_context(_CONTROLLER.limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _LOCK:
            _users -= 1
            if _users == 0:
                _LIMIT.close()
