"""Trying a student's function on fresh inputs, and saying what went wrong."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import Any, Literal

import numpy as np

from regwidgets.arrays import Array
from regwidgets.text import number

TRIALS = 5
TOLERANCE = 1e-6  # as a share of the answer's largest entry: room for any sound route to it
SMALLEST_SCALE = 1e-3  # an answer near 0 is given the tolerance of one of this size

Function = Callable[..., Any]
Inputs = Callable[[np.random.Generator], tuple[Any, ...]]


@dataclass(frozen=True)
class Verdict:
    """What a check found. It is true only when the answer is right.

    Attributes
    ----------
    outcome : {"right", "wrong", "blank"}
        "blank" means that the function still holds its `...`.
    message : str
        What to tell the student.

    Examples
    --------
    >>> from regwidgets.exercises import check
    >>> verdict = check("soft_threshold", lambda z, amount: ...)
    >>> verdict.outcome, bool(verdict)
    ('blank', False)
    """

    outcome: Literal["right", "wrong", "blank"]
    message: str

    def __bool__(self) -> bool:
        return self.outcome == "right"

    def __repr__(self) -> str:
        return f"{_SIGNS[self.outcome]} {self.message}"


_SIGNS = {"right": "✓", "wrong": "✗", "blank": "○"}
BLANK = Verdict("blank", "Not tried yet. Put your code in place of the ... and run this again.")


@dataclass(frozen=True)
class Exercise:
    """An exercise: its inputs, its right answer and its usual mistakes.

    Parameters
    ----------
    inputs : callable or list of callables
        Draws the arguments of one trial from a random generator. Those of a list take turns, so
        that every check meets each case, such as either sign, that a wrong answer might fail on.
    answer : callable
        The right function of those arguments.
    mistakes : dict of str to callable, optional
        What to tell the student, and a function that makes that mistake.
    judge : callable, optional
        Where several results are right, `judge(result, *arguments)` replaces the comparison with
        `answer`. It returns what is wrong, or None.
    praise : str, optional
        A sentence to follow a right answer.
    trials : int, default 5
        How many inputs to try. Every case of `inputs` is tried at least once.

    Examples
    --------
    >>> import numpy as np
    >>> from regwidgets.exercises import Exercise
    >>> length = Exercise(
    ...     inputs=lambda rng: (rng.uniform(1, 2, size=3),),
    ...     answer=np.linalg.norm,
    ...     mistakes={"Take the square root.": lambda w: w @ w},
    ... )
    >>> length.check(lambda w: np.sum(w**2), np.random.default_rng(0))
    ✗ Take the square root.
    """

    inputs: Inputs | Sequence[Inputs]
    answer: Function
    mistakes: Mapping[str, Function] = field(default_factory=dict)
    judge: Callable[..., str | None] | None = None
    praise: str = ""
    trials: int = TRIALS

    def check(self, attempt: Function, rng: np.random.Generator) -> Verdict:
        """Try `attempt` on inputs drawn from `rng`, and stop at its first fault."""
        if not callable(attempt):
            return Verdict("wrong", "Pass the function itself, with no brackets after its name.")
        cases = [self.inputs] if callable(self.inputs) else self.inputs
        for draw in islice(cycle(cases), max(self.trials, len(cases))):
            arguments = draw(rng)
            try:
                result = attempt(*copy.deepcopy(arguments))
            except Exception as error:  # noqa: BLE001 - the student's error is the feedback
                if isinstance(error, NotImplementedError) or "ellipsis" in str(error):
                    return BLANK
                return Verdict("wrong", f"Your function raised {type(error).__name__}: {error}")
            if result is ... or (isinstance(result, tuple) and any(r is ... for r in result)):
                return BLANK
            if fault := self._fault(result, arguments):
                return Verdict("wrong", fault)
        return Verdict("right", f"Right on every fresh input. {self.praise}".strip())

    def _fault(self, result: Any, arguments: tuple[Any, ...]) -> str | None:
        if result is None:
            return "Your function returned nothing. Does it end with a return?"
        if self.judge:
            fault = self.judge(result, *arguments)
        else:
            fault = _difference(result, self.answer(*arguments))
        if fault:
            for diagnosis, mistake in self.mistakes.items():
                if not _difference(result, mistake(*arguments)):
                    return diagnosis
        return fault


def finite_numbers(result: Any) -> Array:
    """A student's result as an array for a judge: empty, unless it is all finite real numbers."""
    array = _real_numbers(result)
    if array is None or not np.isfinite(array).all():
        return np.empty(0)
    return array


def _real_numbers(result: Any) -> Array | None:
    """The result as floats, if it is real. A general eigensolver gives real numbers as complex."""
    try:
        array = np.asarray(result, complex)
    except (TypeError, ValueError, OverflowError):
        return None
    if (np.abs(array.imag) > TOLERANCE * np.abs(array.real).max(initial=0)).any():
        return None
    return array.real


def _difference(result: Any, expected: Any) -> str | None:
    """A sentence on how the result differs from what is expected, or None if it does not."""
    if isinstance(expected, tuple):
        parts = list(result) if np.iterable(result) else []
        if len(parts) != len(expected):
            return f"Return {len(expected)} values, in the order that the exercise names them."
        return next(filter(None, map(_difference, parts, expected)), None)
    got, want = _real_numbers(result), np.asarray(expected, float)
    if got is None:
        if isinstance(result, complex | np.ndarray):
            return "Return real numbers."
        return f"Return numbers, not a {type(result).__name__}."
    if got.shape != want.shape and not got.size == want.size == 1:
        return f"Your result has shape {got.shape}, and should have shape {want.shape}."
    errors = np.nan_to_num(np.abs(got - want).ravel(), nan=np.inf)
    if errors.max(initial=0) <= TOLERANCE * np.abs(want).max(initial=SMALLEST_SCALE):
        return None
    worst = errors.argmax()
    yours, right = number(got.flat[worst], 6), number(want.flat[worst], 6)
    return f"Not yet: on one input you have {yours} where the answer is {right}."
