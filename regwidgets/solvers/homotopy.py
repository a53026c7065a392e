"""The lasso's exact path, followed from knot to knot.

Write μ = Nλ/2. While the active columns A and their signs s stay the same, the optimality
condition X_Aᵀ(y − X_A w) = μs makes everything linear in μ:

    coefficients  w = p − μq        residual  r = r₀ + μu        correlations  Xᵀr = a + μb

The next knot is the largest μ at which a coefficient reaches 0 or a correlation reaches ±μ.
"""

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from regwidgets.solvers.checks import EPS, Array, PrecisionError
from regwidgets.solvers.decomposition import rank_threshold
from regwidgets.solvers.factors import compress_quickly
from regwidgets.solvers.scaling import REMEDY, Problem

TIE = 1 - 1e-12  # events this close together share a knot


def follow_path(problem: Problem, stop: float = 0.0) -> tuple[Array, Array]:
    """The knots λ, falling from λ_max to `stop`, and a row of coefficients for each."""
    n = len(problem.y)
    segment = _Segment(problem)
    mu, last = np.inf, n * stop / 2
    mus: list[float] = []
    rows: list[Array] = []
    # Tied events are taken one at a time, lowest column first, which cannot cycle (Murty, 1974).
    for _ in range(1000 + 100 * min(problem.X.shape)):
        j, event = segment.next_event(mu)
        if event * TIE <= last:
            return np.append(2 / n * np.array(mus), stop), np.array([*rows, segment.at(last)])
        is_new = event < TIE * mu
        if is_new:
            rows.append(segment.at(event))
        if segment.signs[j]:
            segment.remove(j)
            rows[-1] = segment.at(event)  # solved without column j, so its zero is exact
        elif not segment.add(j):
            del rows[len(mus) :]
            continue
        if is_new:
            mu = event
            mus.append(mu)
    raise PrecisionError(f"Rounding hides the order of the lasso's knots. {REMEDY}")


class _Segment:
    """One straight piece of the path, held as the QR factors of its active columns."""

    def __init__(self, problem: Problem) -> None:
        X, self.y = compress_quickly(problem.X, problem.y)
        self.columns = np.ascontiguousarray(X.T)
        d, m = self.columns.shape
        self.norms = problem.norms
        self.noise = np.maximum(rank_threshold(1.0, problem.X.shape), problem.noise) * self.norms
        self.negligible = 64 * EPS * float(np.linalg.norm(problem.y))
        self.smallest = self.negligible / np.where(self.norms, self.norms, 1.0)

        self.k = 0
        self.active = np.zeros(m, dtype=np.intp)
        self.signs = np.zeros(d)
        self.Qt, self.R = np.zeros((m, m)), np.zeros((m, m), order="F")
        self.zv = np.zeros((m, 2), order="F")  # z = Qᵀy and v = R⁻ᵀs, so that Rw = z − μv
        self.r0u = np.zeros((2, m))
        self._refresh()

    def at(self, mu: float) -> Array:
        """All d coefficients at μ."""
        w = np.zeros(len(self.signs))
        if k := self.k:
            w[self.active[:k]] = self._solve(self.zv[:k, 0] - mu * self.zv[:k, 1])
            w[np.abs(w) <= self.smallest] = 0.0
        return w

    def next_event(self, mu: float) -> tuple[int, float]:
        """The next column to enter or leave at or below μ, and where; 0 if there is none."""
        self.a, b = self.r0u @ self.columns.T
        # Only what would break the optimality conditions by μ = 0 can be an event on the way.
        size = np.abs(self.a)
        size[size <= self.residual * self.bar] = 0.0
        events = size / np.maximum(1 - np.sign(self.a) * b, EPS)
        if k := self.k:
            active = self.active[:k]
            p, q = self._solve(self.zv[:k]).T * -self.signs[active]
            leaving = (p > self.smallest[active]).nonzero()[0]
            if len(leaving):
                p, q = p[leaving], q[leaving]
                events[active[leaving]] = p / np.maximum(q, p / mu)
        event = min(float(events[events.argmax()]), mu)
        return int((events >= TIE * event).argmax()), event

    def add(self, j: int) -> bool:
        """Make column j active, unless the active columns already span it."""
        k, Qt, (r0, u) = self.k, self.Qt[: self.k], self.r0u
        self.bar[j] = np.inf
        above = Qt @ self.columns[j]
        rest = self.columns[j] - above @ Qt
        length = (rest @ rest) ** 0.5
        if length < 0.5 * self.norms[j]:  # Gram–Schmidt needs a second pass after cancellation
            again = Qt @ rest
            rest -= again @ Qt
            above += again
            length = (rest @ rest) ** 0.5
        if length < 1e-4 * self.norms[j]:
            inherited = np.abs(self._solve(above)) @ self.noise[self.active[:k]]
            if length <= max(self.noise[j], inherited / 2):
                return False
        rest /= length
        z, sign = rest @ r0, 1.0 if self.a[j] > 0 else -1.0
        if sign * z <= self.negligible:
            self.declined.append(j)
            return False
        v = (sign - above @ self.zv[:k, 1]) / length
        self.Qt[k], self.R[:k, k], self.R[k, k] = rest, above, length
        self.zv[k], self.active[k], self.signs[j] = (z, v), j, sign
        self.k += 1
        r0 -= z * rest
        u += v * rest
        if self.declined or r0 @ r0 < 1e-4 * self.residual**2:
            self._refresh()
        return True

    def remove(self, j: int) -> None:
        k = self.k
        i = int((self.active[:k] == j).argmax())
        Q, R = linalg.qr_delete(
            self.Qt[:k].T, self.R[:k, :k], i, which="col", overwrite_qr=True, check_finite=False
        )
        self.active[i : k - 1] = self.active[i + 1 : k]
        self.signs[j] = 0.0
        self.k = k = k - 1
        self.Qt[:k], self.R[:k, :k] = Q.T[:k], R[:k]
        self._refresh()

    def _refresh(self) -> None:
        """Work out z, v, r₀ and u afresh, and give every inactive column a new chance."""
        Qt, active = self.Qt[: self.k], self.active[: self.k]
        z, v = Qt @ self.y, self._solve(self.signs[active], transposed=True)
        r0 = self.y - z @ Qt
        r0 -= (Qt @ r0) @ Qt
        self.residual = float(r0 @ r0) ** 0.5
        if self.residual <= self.negligible:
            r0[:], self.residual = 0.0, self.negligible or 1.0
        self.zv[: self.k, 0], self.zv[: self.k, 1] = z, v
        self.r0u[0], self.r0u[1] = r0, v @ Qt
        # To enter, a column's correlation with r₀ must clear this bar, times ‖r₀‖.
        self.bar = np.where(self.signs, np.inf, 4 * EPS * self.norms)
        self.declined: list[int] = []

    def _solve(self, right: Array, transposed: bool = False) -> Array:
        """R⁻¹·right, or R⁻ᵀ·right."""
        if not self.k:
            return right
        solution: Array = lapack.dtrtrs(self.R[:, : self.k], right, trans=transposed)[0]
        return solution
