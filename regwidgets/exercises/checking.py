"""Trying a student's function on fresh inputs, and saying what went wrong."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from regwidgets.text import number

TRIALS = 5
Function = Callable[..., Any]


@dataclass(frozen=True)
class Verdict:
    """What a check found. It is true only when the answer is right."""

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
    """`inputs` draws the arguments for one trial, and `answer` is the right function of them.

    `mistakes` maps what to tell the student to a function that makes that mistake. Where more than
    one result is right, `judge(result, *arguments)` replaces the comparison with `answer`: it
    returns what is wrong, or None. `praise` follows a right answer.
    """

    inputs: Callable[[np.random.Generator], tuple[Any, ...]]
    answer: Function
    mistakes: Mapping[str, Function] = field(default_factory=dict)
    judge: Callable[..., str | None] | None = None
    praise: str = ""
    tolerance: float = 1e-6
    trials: int = TRIALS

    def check(self, attempt: Function, rng: np.random.Generator) -> Verdict:
        if not callable(attempt):
            return Verdict("wrong", "Pass the function itself, with no brackets after its name.")
        for _ in range(self.trials):
            arguments = self.inputs(rng)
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
        fault = (
            self.judge(result, *arguments)
            if self.judge
            else self._difference(result, self.answer(*arguments))
        )
        if fault:
            for diagnosis, mistake in self.mistakes.items():
                if not self._difference(result, mistake(*arguments)):
                    return diagnosis
        return fault

    def _difference(self, result: Any, expected: Any) -> str | None:
        if isinstance(expected, tuple):
            if not (np.iterable(result) and len(list(result)) == len(expected)):
                return f"Return {len(expected)} values, in the order that the exercise names them."
            return next(filter(None, map(self._difference, result, expected)), None)
        try:
            got, want = np.asarray(result, float), np.asarray(expected, float)
        except (TypeError, ValueError):
            return f"Return numbers, not a {type(result).__name__}."
        if got.shape != want.shape and not got.size == want.size == 1:
            return f"Your result has shape {got.shape}, and should have shape {want.shape}."
        errors = np.nan_to_num(np.abs(got - want).ravel(), nan=np.inf)
        if errors.max(initial=0) <= self.tolerance * np.abs(want).max(initial=1e-3):
            return None
        worst = errors.argmax()
        yours, right = number(got.flat[worst], 6), number(want.flat[worst], 6)
        return f"Not yet: on one input you have {yours} where the answer is {right}."
