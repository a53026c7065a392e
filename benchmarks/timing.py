"""Timing and reporting for the solver benchmarks."""

import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median


def seconds(*calls: Callable[[], object], budget: float = 1.0) -> list[float]:
    """The median time of each call.

    The calls take turns, so that a change in the machine's load falls on all alike. Each runs at
    least three times, and more while `budget` seconds last.
    """
    times: list[list[float]] = [[] for _ in calls]
    deadline = time.perf_counter() + budget
    while len(times[0]) < 3 or time.perf_counter() < deadline:
        for call, taken in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            taken.append(time.perf_counter() - start)
    return [median(taken) for taken in times]


def duration(time_taken: float) -> str:
    return f"{time_taken:.2f} s" if time_taken >= 0.9995 else f"{1000 * time_taken:.3g} ms"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it has been measured."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
