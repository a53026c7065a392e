"""How parameters change: all at once or not at all, with what follows from them."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Collection
from functools import wraps
from types import MappingProxyType
from typing import Any, Concatenate, ParamSpec, TypeVar

from traitlets import HasTraits
from traitlets.utils.bunch import Bunch

from regwidgets.engine.params import Changes, Param, ParameterError, Params, same
from regwidgets.text import suggestion

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S", bound="State")


class State(HasTraits):
    """The owner of `Param` traits. `_values` is replaced whole, so any thread may read it."""

    _values: Changes = MappingProxyType({})

    def _start(self, options: Changes) -> None:
        self._lock = threading.RLock()
        self._memos: dict[object, OrderedDict[object, Any]] = {}
        self._traits_by_name: dict[str, Param[Any]] = {
            name: trait for name, trait in self.traits().items() if isinstance(trait, Param)
        }
        self._values = {name: t.default_value for name, t in self._traits_by_name.items()}
        self._values = self._after(options)

    @property
    def _params(self) -> Params:
        return Params(self._values)

    def _settle(self, p: Params, changed: Collection[str]) -> Changes:
        """What else follows when `changed` were set to their values in `p`; raise to refuse.

        This is where a pair is kept in step and a None gets its default. It runs for frames that
        are only read ahead too, so it must be quick and change nothing. Setting a slider to a and
        then to b must end as setting it to b does.
        """
        return {}

    def _after(self, changes: Changes, before: Changes | None = None) -> Changes:
        """The values that `changes` would lead to, from `before` or from the present ones."""
        values = dict(self._values if before is None else before)
        for name, value in changes.items():
            if name not in self._traits_by_name:
                public = [known for known in self._traits_by_name if not known.startswith("_")]
                raise ParameterError(
                    f"{type(self).__name__} has no option {name!r}.{suggestion(name, public)}"
                )
            values[name] = self._traits_by_name[name]._validate(self, value)
        return values | dict(self._settle(Params(values), changes.keys()))

    def _change(self, changes: Changes, *, settled: bool = False) -> None:
        """Apply `changes`. Observers run last, and see every value already in place."""
        with self._lock:
            old = self._values
            new = {**old, **changes} if settled else self._after(changes)
            moved = [name for name in new if not same(old[name], new[name])]
            if not moved:
                return
            self._store(new, moved, changes.keys())
        # Outside the lock: an observer may set a second viewer that another thread holds.
        for name in moved:
            self.notify_change(
                Bunch(name=name, old=old[name], new=new[name], owner=self, type="change")
            )

    def _store(self, values: Changes, moved: Collection[str], asked: Collection[str]) -> None:
        self._values = values


def memo(
    size: int = 2,
) -> Callable[[Callable[Concatenate[S, P], R]], Callable[Concatenate[S, P], R]]:
    """Keep a method's last `size` results on its viewer, so that they go when the viewer does.

    Arguments must be hashable. Pass the parameters that the result depends on, never `p` itself.
    """

    def decorate(method: Callable[Concatenate[S, P], R]) -> Callable[Concatenate[S, P], R]:
        @wraps(method)
        def remembered(self: S, /, *args: P.args, **kwargs: P.kwargs) -> R:
            key = (args, tuple(kwargs.items()))
            with self._lock:
                results = self._memos.setdefault(method, OrderedDict())
                if key not in results:
                    results[key] = method(self, *args, **kwargs)
                    if len(results) > size:
                        results.popitem(last=False)
                results.move_to_end(key)
                result: R = results[key]
                return result

        return remembered

    return decorate
