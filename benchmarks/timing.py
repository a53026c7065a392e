"""Timing and reporting for the solver benchmarks."""

import time
from collections.abc import Callable, Iterable, Sequence
from math import inf
from statistics import median


def seconds(
    *calls: Callable[[], object], budget: float = 1.0, patience: float = inf
) -> list[float]:
    """The median time of each call.

    The calls take turns, so that a change in the machine's load falls on all alike. They run three
    times unless `patience` seconds pass first, and more while `budget` seconds last.
    """
    times: list[list[float]] = [[] for _ in calls]
    begun, spent = time.perf_counter(), 0.0
    while spent <= (patience if len(times[0]) < 3 else budget):
        for call, taken in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            taken.append(time.perf_counter() - start)
        spent = time.perf_counter() - begun
    return [median(taken) for taken in times]


def duration(time_taken: float) -> str:
    return f"{time_taken:.2f} s" if time_taken >= 0.9995 else f"{1000 * time_taken:.3g} ms"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it has been measured."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
