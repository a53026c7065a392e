"""The read-out: the error beside Eckart and Young's, the storage, and what is special now."""

from collections.abc import Collection
from typing import SupportsFloat

from regwidgets.engine import Readout, Theme, Tint
from regwidgets.text import number, subscript
from regwidgets.viewers.low_rank.curves import Measure
from regwidgets.viewers.low_rank.study import Study


def caption(
    study: Study, rank: int, measure: Measure, shown: Collection[str], theme: Theme
) -> Readout:
    if not study.rank:
        return ["Every entry is zero, so there is nothing to approximate."]
    k, after = subscript(rank), subscript(rank + 1)
    error: list[str | Tint]
    if rank >= study.rank:  # what is left is rounding, whose digits mean nothing
        error = [f"A{k} equals A, which has rank {study.rank}: the error is 0."]
    elif "errors" in shown:
        frobenius, spectral = (number(norm, 4) for norm in measure(study, rank))
        error = [
            "Measured (○) and by Eckart–Young: ",
            Tint("Frobenius", theme.blue),
            f" {frobenius} and √(σ{after}² + …) = {number(study.frobenius_errors[rank], 4)}; ",
            Tint("spectral", theme.orange),
            f" {spectral} and σ{after} = {number(study.spectral_errors[rank], 4)}.",
        ]
    else:
        measured, predicted = measure(study, rank)[0], study.frobenius_errors[rank]
        error = [
            f"The error ‖A − A{k}‖ is {_percent(study.share(measured))} of ‖A‖; Eckart–Young’s "
            f"√(σ{after}² + …) is {_percent(study.share(predicted))}."
        ]
    return [error, _remark(study, rank, theme)]


def _remark(study: Study, rank: int, theme: Theme) -> list[str | Tint]:
    if study.noise:
        shares, best = study.clean_shares, study.best_rank
        verdict = (
            "no rank does better"
            if rank == best
            else f"rank {best} does best, with {_percent(shares[best])}"
        )
        against = Tint("Against the clean original", theme.purple)
        return [against, f" the error is {_percent(shares[rank])}: {verdict}."]
    if rank == 0:
        return ["Rank 0 keeps no layer, so every entry is 0."]
    storage = f"Storing it takes {study.storage(rank):,} numbers in place of {study.A.size:,}"
    if not study.break_even:
        return [f"{storage}: on so small a matrix no rank saves anything."]
    if rank > study.break_even:
        return [f"{storage}: past rank {study.break_even} nothing is saved."]
    return [f"{storage}."]


def _percent(value: SupportsFloat) -> str:
    share = float(value)
    return f"{share:.1f}%" if share >= 1 else f"{number(share, 2)}%"
