"""The lasso's exact path, followed from knot to knot.

Write μ = Nλ/2 and c = Xᵀr. At the minimum, cⱼ = μ·sign(wⱼ) for the active columns, and |cⱼ| ≤ μ
for the others. While the same columns are active, w and c move in a straight line as μ falls,
aimed at their values for least squares on those columns. The next knot is where that line first
takes a coefficient to 0, or another column's correlation to ±μ.
"""

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from regwidgets.arrays import EPS, Array, rank_threshold
from regwidgets.solvers.numerics.factorizations import qr_reduce_by_cholesky
from regwidgets.solvers.numerics.optimality import PrecisionError
from regwidgets.solvers.numerics.scaling import REMEDY, Problem

TIE = 1e-12  # events within this share of μ happen together


def follow_path(problem: Problem, stop: float = 0.0) -> tuple[Array, Array]:
    """The knots λ, falling from λ_max to `stop`, and a row of coefficients for each."""
    n, walk = len(problem.y), _Walk(problem)
    lams: list[float] = []
    rows: list[Array] = []
    for _ in range(1000 + 100 * min(problem.X.shape)):
        j = walk.advance(n * stop / 2)
        if j is None:
            return np.array([*lams, stop]), np.array([*rows, walk.w])
        if not walk.switch(j):
            continue
        lam = 2 * walk.mu / n
        if lams and lam > (1 - 2 * TIE) * lams[-1]:
            if (np.abs(walk.w - rows[-1]) <= 1000 * walk.smallest).all():
                rows[-1][walk.w == 0] = 0.0
                continue
            # A column has handed its weight to a near copy, faster than λ can resolve.
            lam = min(lam, float(np.nextafter(lams[-1], 0)))
        lams.append(lam)
        rows.append(walk.w.copy())
    raise PrecisionError(f"Rounding hides the order of the lasso's knots. {REMEDY}")


class _Walk:
    """A point on the path."""

    def __init__(self, problem: Problem) -> None:
        self.active = _ActiveColumns(problem)
        self.c = self.active.correlations()
        self.mu, self.side = float(np.abs(self.c).max()), 0.0
        self.w, self.signs = np.zeros(len(self.c)), np.zeros(len(self.c))
        self.smallest = self.active.negligible / np.where(problem.norms, problem.norms, 1.0)

    def advance(self, stop: float) -> int | None:
        """Move to the next event and return its column, or to μ = `stop` and return None."""
        if self.mu <= stop * (1 + 4 * EPS):
            return None
        aim_w, aim_c = self.active.coefficients(), self.active.correlations()
        # For each column: the room left before its condition breaks, and by how much it would be
        # broken at μ = 0. Their ratio is the odds of the way to go against the way then left.
        on, sides = self.signs != 0, np.sign(aim_c)
        room = np.where(on, self.signs * self.w, self.mu - sides * self.c)
        overshoot = np.where(on, -self.signs * aim_w, sides * aim_c)
        real = (overshoot > np.where(on, self.smallest, self.active.bar)).nonzero()[0]
        odds = np.maximum(room[real], 0.0) / overshoot[real]
        least = float(odds[odds.argmin()]) if len(real) else np.inf

        arrived = self.mu / (1 + least) <= stop
        if arrived:
            gone, left = (self.mu - stop) / self.mu, stop / self.mu
        else:
            gone, left = least / (1 + least), 1 / (1 + least)
        self.w = left * self.w + gone * aim_w
        self.c = left * self.c + gone * aim_c
        self.mu *= left
        self.w[(self.signs * self.w if left else np.abs(self.w)) <= self.smallest] = 0.0
        if arrived:
            return None
        # Tied events are taken one at a time, lowest column first, which cannot cycle (Murty).
        tied = np.where(on, self.w == 0, sides * self.c >= (1 - TIE) * self.mu)[real]
        j = int(real[(tied | (odds == least)).argmax()])
        self.w[j], self.side = 0.0, float(sides[j])
        return j

    def switch(self, j: int) -> bool:
        """Let column j leave or enter. It is turned away if it would add only rounding error."""
        if self.signs[j]:
            self.active.remove(j)
            self.signs[j] = 0.0
            return True
        if entered := self.active.add(j, self.side):
            self.signs[j] = self.side
        return entered


class _ActiveColumns:
    """Least squares on a changing set of columns, kept up to date through their QR factors."""

    def __init__(self, problem: Problem) -> None:
        X, self.y = qr_reduce_by_cholesky(problem.X, problem.y)
        self.columns, self.norms = np.ascontiguousarray(X.T), problem.norms
        self.noise = np.maximum(rank_threshold(1.0, problem.X.shape), problem.noise) * self.norms
        self.negligible = 64 * EPS * float(np.linalg.norm(problem.y))
        m, self.k = len(X), 0
        self.order = np.zeros(m, dtype=np.intp)
        self.Qt, self.R, self.z = np.zeros((m, m)), np.zeros((m, m), order="F"), np.zeros(m)
        self._refresh()

    def coefficients(self) -> Array:
        w = np.zeros(len(self.columns))
        w[self.order[: self.k]] = self._solve(self.z[: self.k])
        return w

    def correlations(self) -> Array:
        return self.columns @ self.residual

    def add(self, j: int, sign: float) -> bool:
        """Append column j, unless the others span it or it would not get this sign."""
        k, Qt = self.k, self.Qt[: self.k]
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
            inherited = np.abs(self._solve(above)) @ self.noise[self.order[:k]]
            if length <= max(self.noise[j], inherited / 2):
                return False
        rest /= length
        z = rest @ self.residual
        if sign * z <= self.negligible:
            self.stale = True
            return False
        self.Qt[k], self.R[:k, k], self.R[k, k] = rest, above, length
        self.z[k], self.order[k], self.k = z, j, k + 1
        self.residual -= z * rest
        if self.stale or self.residual @ self.residual < 1e-4 * self.fresh_size**2:
            self._refresh()
        return True

    def remove(self, j: int) -> None:
        k = self.k
        i = int((self.order[:k] == j).argmax())
        Q, R = linalg.qr_delete(
            self.Qt[:k].T, self.R[:k, :k], i, which="col", overwrite_qr=True, check_finite=False
        )
        self.order[i : k - 1] = self.order[i + 1 : k]
        self.k = k = k - 1
        self.Qt[:k], self.R[:k, :k] = Q.T[:k], R[:k]
        self._refresh()

    def _refresh(self) -> None:
        """Work out z = Qᵀy and the residual afresh, and give every column a new chance."""
        Qt = self.Qt[: self.k]
        self.z[: self.k] = Qt @ self.y
        self.residual = self.y - self.z[: self.k] @ Qt
        self.residual -= (Qt @ self.residual) @ Qt
        self.fresh_size = (self.residual @ self.residual) ** 0.5
        if self.fresh_size <= self.negligible:
            self.residual[:] = 0.0
        # A correlation under this bar is rounding error.
        self.bar: Array = 4 * EPS * self.fresh_size * self.norms
        self.stale = False

    def _solve(self, right: Array) -> Array:
        """R⁻¹·right."""
        return lapack.dtrtrs(self.R[:, : self.k], right)[0] if self.k else right
