"""Instant checks for the lessons' exercises. Each lesson's module lists its own in `EXERCISES`."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module

import numpy as np

from regwidgets.exercises.checking import Exercise, Function, Verdict
from regwidgets.text import suggestion

__all__ = ["Exercise", "Verdict", "catalogue", "check"]


def check(name: str, function: Function) -> Verdict:
    """Try a function as the answer to an exercise, on inputs that are drawn afresh.

    Parameters
    ----------
    name : str
        The name of the exercise, as its lesson gives it.
    function : callable
        Your answer: the function itself, with no brackets after its name.

    Returns
    -------
    Verdict
        It is true only for a right answer, and its message names the mistake if it is a usual one.

    Examples
    --------
    >>> import numpy as np
    >>> from regwidgets.exercises import check
    >>> check("mean_squared_error", lambda X, y, w, b: np.sum((y - X @ w - b) ** 2))
    ✗ That is the sum of the squares. Divide it by N.
    >>> check("mean_squared_error", lambda X, y, w, b: np.mean((y - X @ w - b) ** 2))
    ✓ Right on every fresh input.
    """
    exercises = catalogue()
    if not isinstance(name, str):
        raise TypeError('The name of the exercise comes first: check("name", function).')
    if name not in exercises:
        raise ValueError(f"There is no exercise called {name!r}.{suggestion(name, exercises)}")
    return exercises[name].check(function, np.random.default_rng())


@cache
def catalogue() -> dict[str, Exercise]:
    """The exercises of all the lessons.

    Returns
    -------
    dict of str to Exercise
        Each exercise, under the name that `check` takes.

    Examples
    --------
    >>> from regwidgets.exercises import catalogue
    >>> sorted(name for name in catalogue() if name.startswith("huber"))
    ['huber_gradient', 'huber_loss']
    """
    found: dict[str, Exercise] = {}
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        found |= getattr(import_module(module.name), "EXERCISES", {})
    return found
