"""Putting matplotlib objects back as they were, and telling whether they look as they did.

`Axes.clear` would do the first, but it takes longer than the rest of a frame together.
"""

from collections.abc import Iterable
from copy import copy
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties

_CHANGED_IN_PLACE = (list, dict, set, FontProperties)
_PLAIN = (str, int, float, np.generic)


class Snapshot:
    def __init__(self, objects: Iterable[object]) -> None:
        self._states = [(thing, _copied(vars(thing))) for thing in objects]

    def restore(self) -> None:
        for thing, state in self._states:
            vars(thing).clear()
            vars(thing).update(_copied(state))


def _copied(state: dict[str, Any]) -> dict[str, Any]:
    return {k: copy(v) if isinstance(v, _CHANGED_IN_PLACE) else v for k, v in state.items()}


def appearance(objects: Iterable[object]) -> list[Any]:
    """All that the objects hold in numbers and strings: colours, sizes, texts and switches."""
    return [
        value if value is None or isinstance(value, _PLAIN) else _plain(value)
        for thing in objects
        for name, value in vars(thing).items()
        if name != "_stale"
    ]


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, _PLAIN):
        return value
    if isinstance(value, tuple | list):
        return [part for part in map(_plain, value) if part is not None]
    if isinstance(value, dict):
        return _plain([*value, *value.values()])
    if isinstance(value, np.ndarray):
        return value.tobytes()
    return hash(value) if isinstance(value, FontProperties) else None
