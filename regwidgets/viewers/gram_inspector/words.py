"""GramInspector's read-out: one cell worked out, and what the eigenvalues say."""

import numpy as np

from regwidgets.arrays import Array
from regwidgets.data import Table
from regwidgets.engine import Theme, Tint
from regwidgets.kernels import (
    RBF,
    Function,
    Kernel,
    Laplacian,
    Linear,
    Periodic,
    Polynomial,
    Product,
    Scaled,
    Sigmoid,
    Sum,
)
from regwidgets.plotting.palette import color_of
from regwidgets.text import count, number, subscript, superscript
from regwidgets.viewers.gram_inspector import style
from regwidgets.viewers.gram_inspector.inspection import Inspection

_MOST_TERMS = 4


def name(kernel: Kernel) -> str:
    match kernel:
        case Scaled(inner, weight):
            return f"{number(weight)}·{name(inner)}"
        case Sum() | Product():
            return f"({_sign(kernel).join(map(name, kernel.parts))})"
        case Function():
            return kernel.formula.partition("(")[0]
        case RBF() | Laplacian():
            return type(kernel).__name__
    return type(kernel).__name__.lower()


def title(table: Table, order: str, factored: bool) -> str:
    matrix = "K = ΦΦᵀ" if factored else "K"
    if order == "x":
        by = {1: "x", 2: table.label()}.get(table.n_columns, "component 1")
        return f"{matrix}, in order of {by}"
    return f"Gram matrix {matrix}" if order == "given" else f"{matrix}, by similarity"


def in_cell(value: float, top: float) -> str:
    """As short as can be: what is tiny beside the largest value is shown as ≈0."""
    return "≈0" if 0 < abs(value) < top / 200 else number(value, 2)


def cell_line(found: Inspection, cell: tuple[int, int], theme: Theme) -> list[str | Tint]:
    i, j = cell
    row, column = style.row_color(theme), style.column_color(theme)
    line: list[str | Tint] = ["K[", Tint(str(i), row), ", ", Tint(str(j), column), "]"]
    steps = [number(found.K[i, j])]
    if not found.is_precomputed:
        x, z = found.inputs[i], found.inputs[j]
        if found.features is not None and 1 < found.features.shape[1] <= _MOST_TERMS:
            terms = found.features[i] * found.features[j]
            steps.insert(0, "φ·φ′ = " + " + ".join(map(number, terms)).replace("+ −", "− "))
        else:
            first, second = _point_names(x, z, cell)
            line += [" = κ(", Tint(first, row), ", ", Tint(second, column), ")"]
        if not isinstance(found.kernel, Function):
            steps.insert(0, _worked_out(found.kernel, x, z))
    return [*line, *(f" = {step}" for step in dict.fromkeys(steps))]


def _point_names(x: Array, z: Array, cell: tuple[int, int]) -> list[str]:
    """Their values, if they are single numbers that rounding does not make alike."""
    values = [number(x[0]), number(z[0])]
    if len(x) == 1 and (values[0] != values[1] or x[0] == z[0]):
        return values
    return [f"x{subscript(row)}" for row in cell]


def _worked_out(kernel: Kernel, x: Array, z: Array) -> str:
    """The kernel's formula with this pair's numbers in it. Parts show only their values."""
    single = len(x) == 1
    dot = f"{_operand(x[0])}·{_operand(z[0])}" if single else _operand(float(x @ z))
    match kernel:
        case Linear():
            return dot if single else number(float(x @ z))
        case Polynomial(degree, c):
            return f"({number(c)} + {dot}){superscript(degree)}"
        case Sigmoid(scale, c):
            return f"tanh({number(scale)}·{dot} + {_operand(c)})"
        case RBF(length):
            return f"exp(−{number(float(np.linalg.norm(x - z)))}² / (2·{number(length)}²))"
        case Laplacian(length):
            return f"exp(−{number(np.abs(x - z).sum())} / {number(length)})"
        case Periodic(period, length):
            if single:
                wound = f" sin²(π·{number(abs(x[0] - z[0]))}/{number(period)})"
            else:
                wound = f"·{number((np.sin(np.pi * (x - z) / period) ** 2).sum())}"
            return f"exp(−2{wound} / {number(length)}²)"
        case Scaled(inner, weight):
            return f"{number(weight)}·({_worked_out(inner, x, z)})"
    values = (part(x[None], z[None]).item() for part in kernel.parts or [kernel])
    return _sign(kernel).join(map(_operand, values))


def _sign(kernel: Kernel) -> str:
    return " + " if isinstance(kernel, Sum) else " × "


def _operand(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def spectrum_line(found: Inspection, lam: float, theme: Theme, with_rank: bool) -> list[str | Tint]:
    verdict, spectrum = found.verdict, found.spectrum
    rank = f", rank {spectrum.rank:,} of {len(found.K):,}" if with_rank else ""
    if not verdict.symmetric:
        return ["Not a kernel: K is not symmetric. The eigenvalues are those of (K + Kᵀ)/2."]
    if verdict.value is not None:
        negative = int((spectrum.eigenvalues < -spectrum.tolerance).sum())
        return [
            Tint("Not positive semidefinite", style.negative_color(theme)),
            f"{rank}: the witness has vᵀKv = {number(verdict.value)}, so no feature map exists. ",
            Tint(f"▼ {count(negative, 'negative eigenvalue')}", style.negative_color(theme)),
            ".",
        ]
    if not spectrum.rank:
        return ["K is zero: this kernel finds nothing alike, not even a point and itself."]
    before = number(spectrum.condition(), 2)
    if lam == 0:
        return [f"Positive semidefinite{rank}, with condition number {before}."]
    return [
        f"Positive semidefinite{rank}. ",
        Tint("Adding NλI", color_of("ridge", theme)),
        f": condition number {before} → {number(spectrum.condition(lam), 2)}, "
        f"degrees of freedom {number(spectrum.degrees_of_freedom(lam))}.",
    ]
