"""Instant checks for the lessons' exercises. Each lesson's module lists its own in `EXERCISES`."""

import pkgutil
from functools import cache
from importlib import import_module

import numpy as np

from regwidgets.exercises.checking import Exercise, Function, Verdict
from regwidgets.text import suggestion

__all__ = ["Verdict", "catalogue", "check"]


def check(name: str, function: Function) -> Verdict:
    """Try `function` on inputs drawn afresh, as an answer to the exercise called `name`."""
    exercises = catalogue()
    if not isinstance(name, str):
        raise TypeError('The name of the exercise comes first: check("name", function).')
    if name not in exercises:
        raise ValueError(f"There is no exercise called {name!r}.{suggestion(name, exercises)}")
    return exercises[name].check(function, np.random.default_rng())


@cache
def catalogue() -> dict[str, Exercise]:
    """The exercises of every module in this package, by name."""
    found: dict[str, Exercise] = {}
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        found |= getattr(import_module(module.name), "EXERCISES", {})
    return found
