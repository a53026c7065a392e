"""Snapshots of a viewer's parameters, and results that are kept until one of those changes.

A snapshot notes which parameters are read from it. That is how the engine knows when a figure has
to be built again, and when a result that `memo` kept is out of date.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from regwidgets.text import suggestion

P = ParamSpec("P")
R = TypeVar("R")
Changes = Mapping[str, Any]


def same(a: object, b: object) -> bool:
    """Equality that never compares arrays, and tells 1 from True."""
    return a is b or (type(a) is type(b) and not isinstance(a, np.ndarray) and (a == b) is True)


@dataclass(frozen=True)
class Pending:
    """Stands for an automatic value during a change, so that one may depend on any other."""

    compute: Callable[[Params], Any]


class Params:
    """An unchanging snapshot of every parameter, read as attributes: `p.epsilon`.

    The engine makes these, and passes one to each of a viewer's hooks.

    Examples
    --------
    >>> from regwidgets.engine import Params
    >>> p = Params({"degree": 3, "lam": 0.1})
    >>> p.degree, p.replace(degree=5).degree
    (3, 5)
    """

    def __init__(self, values: Changes, memos: Memos | None = None) -> None:
        self._values, self._memos = values, memos or Memos()
        self._read: dict[str, Any] = {}
        self._replaced: frozenset[str] = frozenset()

    def __getattr__(self, name: str) -> Any:
        if name not in self._values:
            raise AttributeError(f"There is no parameter {name!r}.{suggestion(name, self._values)}")
        value = self._peek(name)
        if name not in self._replaced:
            self._read.setdefault(name, value)
        return value

    def replace(self, **changes: Any) -> Params:
        """A snapshot with some other values. Reading the rest counts as reading them here."""
        other = Params({**self._values, **changes}, self._memos)
        other._read, other._replaced = self._read, self._replaced.union(changes)
        return other

    def _peek(self, name: str) -> Any:
        value = self._values[name]
        if isinstance(value, Pending):
            return value.compute(Params(self._values, self._memos))
        return value

    def _agrees_with(self, read: Changes) -> bool:
        return all(same(self._peek(name), value) for name, value in read.items())

    def _note(self, read: Changes) -> None:
        for name, value in read.items():
            if name not in self._replaced:
                self._read.setdefault(name, value)


@dataclass(frozen=True, eq=False)
class _Memo:
    arguments: object
    read: Changes
    result: Any


class Memos:
    """One viewer's kept results: for each function, a list with the most recently used first."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.kept: dict[object, list[_Memo]] = {}

    def clear(self) -> None:
        with self.lock:
            self.kept = {}


def memo(size: int = 2) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Keep a function's last results with the viewer, so that frames share the solver's work.

    The function takes a snapshot `p` among its positional arguments, or is a viewer's method. A
    result is used again while the parameters that the function read from `p`, and its other
    arguments, are the same. So it must read all that it needs before it returns.

    Parameters
    ----------
    size : int, default 2
        How many results to keep.

    Returns
    -------
    callable
        The decorator.

    Examples
    --------
    >>> from regwidgets.engine import Params, memo
    >>> @memo()
    ... def powers(p):
    ...     print("working")
    ...     return [2**k for k in range(p.degree)]
    >>> p = Params({"degree": 3, "lam": 0.1})
    >>> powers(p)
    working
    [1, 2, 4]
    >>> powers(p.replace(lam=5.0))
    [1, 2, 4]
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def remembered(*args: Any, **kwargs: Any) -> R:
            p = next((arg for arg in args if isinstance(arg, Params)), None) or args[0]._params
            arguments = [arg for arg in args if arg is not p], kwargs
            with p._memos.lock:
                kept = p._memos.kept.setdefault(function, [])
                found = next(
                    (m for m in kept if m.arguments == arguments and p._agrees_with(m.read)), None
                )
                if found:
                    kept.remove(found)
                    p._note(found.read)
                else:
                    del kept[size - 1 :]  # first, so that two large results never overlap
                    own = Params(p._values, p._memos)
                    passed: Any = [own if arg is p else arg for arg in args]
                    try:
                        found = _Memo(arguments, own._read, function(*passed, **kwargs))
                    finally:
                        p._note(own._read)
                kept.insert(0, found)
                result: R = found.result
                return result

        return remembered

    return decorate
