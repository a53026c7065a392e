"""The read-out: the measured error beside Eckart and Young's, and what the rank saves or gains."""

from typing import SupportsFloat

from regwidgets.engine import Params, Readout, Theme, Tint
from regwidgets.text import count, number, subscript
from regwidgets.viewers.low_rank import model


def readout(p: Params, theme: Theme) -> Readout:
    found = model.decomposition(p)
    if not found.rank:
        flat = "column is constant" if p.center else "entry is zero"
        return [f"Every {flat}, so there is nothing to approximate."]
    remark = _against_clean(found, p.rank, theme) if p.noise else _storage(found, p.rank)
    if not p.center:
        return [_error(p, theme), remark]
    if p.noise or (p._matrix.is_picture and p.rank):
        errors = [_error(p, theme)] if "errors" in model.shown_panels(p) else []
        return [_variance(found, p.rank), *errors, remark]
    return [_variance(found, p.rank), _error(p, theme)]


def scaling_name(p: Params) -> str:
    """What was done to the columns, if anything."""
    if p.standardize:
        return "standardised" if p.center else "scaled"
    return "centred" if p.center else ""


def _variance(found: model.TruncatedSVD, rank: int) -> str:
    if rank == 0:
        return "With no principal component, each column is its mean: no variance is explained."
    if rank >= found.rank:
        return f"All the variance is explained by {count(found.rank, 'principal component')}."
    share, last = 100 * found.shares[:rank].sum(), 100 * found.shares[rank - 1]
    total = "over 99.9%" if share > 99.9 else _percent(share)
    if rank == 1:
        return f"The first principal component explains {total} of the variance."
    added = f"the last adds {_percent(last)}"
    return f"{rank} principal components explain {total} of the variance; {added}."


def _error(p: Params, theme: Theme) -> list[str | Tint]:
    found, k, after = model.decomposition(p), subscript(p.rank), subscript(p.rank + 1)
    if p.rank >= found.rank:  # what is left is rounding, whose digits mean nothing
        but = "" if found.rank == found.full_rank else "but for rounding "
        return [f"A{k} equals A, which {but}has rank {found.rank}: the error is 0."]
    (frobenius, spectral), predicted = model.measured_errors(p), found.frobenius_errors[p.rank]
    if "errors" in model.shown_panels(p):
        return [
            "Measured (○) and by Eckart–Young: ",
            Tint("Frobenius", theme.blue),
            f" {number(frobenius, 4)} and √(σ{after}² + …) = {number(predicted, 4)}; ",
            Tint("spectral", theme.orange),
            f" {number(spectral, 4)} and σ{after} = {number(found.spectral_errors[p.rank], 4)}.",
        ]
    norm = found.frobenius_errors[0]
    return [
        f"The error ‖A − A{k}‖ is {_percent(model.percent(frobenius, norm))} of ‖A‖; "
        f"Eckart–Young’s √(σ{after}² + …) is {_percent(model.percent(predicted, norm))}."
    ]


def _against_clean(found: model.TruncatedSVD, rank: int, theme: Theme) -> list[str | Tint]:
    errors, best = found.clean_percent, found.best_rank
    verdict = f"rank {best} does best, with {_percent(errors[best])}"
    if rank == best:
        verdict = "no rank does better"
    against = Tint("Against the clean original", theme.purple)
    return [against, f" the error is {_percent(errors[rank])}: {verdict}."]


def _storage(found: model.TruncatedSVD, rank: int) -> str:
    if rank == 0:
        return "Rank 0 keeps no layer, so every entry is 0."
    storage = f"Storing it takes {found.storage(rank):,} numbers in place of {found.A.size:,}"
    if not found.break_even:
        return f"{storage}: on so small a matrix no rank saves anything."
    if rank > found.break_even:
        return f"{storage}: past rank {found.break_even} nothing is saved."
    return f"{storage}."


def _percent(value: SupportsFloat) -> str:
    share = float(value)
    return f"{share:.1f}%" if share >= 1 else f"{number(share, 2)}%"
