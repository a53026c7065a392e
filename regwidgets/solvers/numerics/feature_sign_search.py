"""The elastic net at given penalties, by searching for the signs of its coefficients.

Write μ = Nλρ/2 and ν = Nλ(1 − ρ). Given the signs s, the non-zero coefficients solve the linear
system (X_AᵀX_A + νI)w = X_Aᵀy − μs. The signs are right when w agrees with them and no other
column has |xⱼᵀr| > μ.
"""

from collections import Counter
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from regwidgets.arrays import EPS, Array, Indices, Mask
from regwidgets.solvers.numerics.factorizations import (
    WELL_CONDITIONED,
    cholesky,
    qr_reduce_by_cholesky,
    solve_factored,
)
from regwidgets.solvers.numerics.optimality import PrecisionError
from regwidgets.solvers.numerics.scaling import REMEDY, Problem

BOLD_ROUNDS = 12
_MENDED = 200  # the order of the smallest square that is quicker to mend than to make


class SignSearch:
    """Solves one problem's elastic net, for 0 < ρ < 1 and any λ > 0."""

    def __init__(self, problem: Problem, l1_ratio: float) -> None:
        X, self.y = qr_reduce_by_cholesky(problem.X, problem.y)
        self.columns = np.ascontiguousarray(X.T)
        self.correlations = self.columns @ self.y
        self.norms = np.where(problem.norms, problem.norms, 1.0)
        self.slack = 16 * EPS * self.norms * np.linalg.norm(problem.y)
        self.mu, self.nu = len(problem.y) * l1_ratio / 2, len(problem.y) * (1 - l1_ratio)
        self.lam_max = float(np.abs(self.correlations).max() / self.mu)
        self._last_square: tuple[Indices, Array] = np.zeros(0, np.intp), np.zeros((0, 0))

    @cached_property
    def gram(self) -> Array:
        return self.columns @ self.columns.T

    def smaller_square(self, active: Indices) -> Array:
        """X_AᵀX_A, or X_A·X_Aᵀ if that is smaller. Both have the same non-zero eigenvalues.

        Few columns change between calls, so a large one is made by mending the last.
        """
        k, (d, m) = len(active), self.columns.shape
        if d <= m:
            return self.gram[active][:, active]
        if min(k, m) < _MENDED:
            return self._square(active)
        before, square = self._last_square
        came, gone = ~np.isin(active, before), ~np.isin(before, active)
        new, old = self.columns[active[came]], self.columns[before[gone]]
        near = 4 * (len(new) + len(old)) < k
        if near and max(k, len(before)) <= m:
            place = np.minimum(before.searchsorted(active), len(before) - 1)
            square = square.take(place, 0).take(place, 1)
            square[came] = new @ self.columns[active].T
            square[:, came] = square[came].T
        # Taking away most of a sum would leave only its rounding error.
        elif near and min(k, len(before)) > m and np.vdot(old, old) < square.trace() / 2:
            square = square + np.vstack([new, -old]).T @ np.vstack([new, old])
        else:
            square = self._square(active)
        self._last_square = active, square
        return square.copy()

    def _square(self, active: Indices) -> Array:
        A = self.columns[active]
        return A @ A.T if len(A) <= A.shape[1] else A.T @ A

    def solve(self, lams: Array, start: tuple[float, Array] | None = None) -> Array:
        """A row of coefficients for each of the falling `lams`. `start` is a solved (λ, w)."""
        rows, solved = self._solve_together(lams)
        above, w = start or (self.lam_max, np.zeros(len(self.columns)))
        for i in np.flatnonzero(~solved):
            if i:
                above, w = lams[i - 1], rows[i - 1]
            # Few signs change between neighbours, so a distant λ is approached in steps.
            steps = int(min(np.log2(above) - np.log2(lams[i]), 40)) if above > lams[i] else 0
            for lam in above / 2.0 ** np.arange(1, steps):
                w = self._descend(w, self.mu * lam, self.nu * lam)
            rows[i] = self._descend(w, self.mu * lams[i], self.nu * lams[i])
        return rows

    def _solve_together(self, lams: Array) -> tuple[Array, Mask]:
        """With few columns, guess and correct the signs for every λ at once. Most settle."""
        d = len(self.columns)
        rows, solved = np.zeros((len(lams), d)), lams >= self.lam_max
        if d > 32:
            return rows, solved
        # In units where the columns have length 1, so that their scales cost no accuracy.
        gram = self.gram / self.norms / self.norms[:, None]
        target, slack, identity = self.correlations / self.norms, self.slack / self.norms, np.eye(d)
        lowest = np.linalg.eigvalsh(gram)[0] + self.nu * lams / self.norms.max() ** 2
        todo = np.flatnonzero(~solved & (lowest > WELL_CONDITIONED))
        mu = self.mu * lams[todo, None] / self.norms
        systems = gram + identity * (self.nu * lams[todo, None] / self.norms**2)[:, None]
        signs = np.sign(target) * (np.abs(target) > mu + slack)
        for _ in range(BOLD_ROUNDS):
            if not len(todo):
                break
            on = signs != 0
            masked = np.where(on[:, None] & on[:, :, None], systems, identity)
            w = np.linalg.solve(masked, ((target - mu * signs) * on)[..., None])[..., 0]
            pull = target - w @ gram
            kept = signs * (signs * w > 0)
            better = np.where(on, kept, np.sign(pull) * (np.abs(pull) > mu + slack))
            wrong = (better != signs).any(axis=1)
            rows[todo], solved[todo] = w / self.norms, ~wrong
            todo, mu, systems, signs = todo[wrong], mu[wrong], systems[wrong], better[wrong]
        return rows, solved

    def _descend(self, w: Array, mu: float, nu: float) -> Array:
        """From any w to the minimum: settle the active columns, admit new ones, and repeat."""
        signs, seen = np.sign(w), Counter[bytes]()
        for rounds in range(1000 + 10 * len(w)):
            w, residual = self._settle(w, signs, mu, nu, bold=rounds < BOLD_ROUNDS)
            signs = np.sign(w)
            active = signs.nonzero()[0]
            pull = self.columns @ residual
            excess = (np.abs(pull) - mu - self.slack) / self.norms
            excess[active] = 0.0
            entering = (excess > 0).nonzero()[0]
            # Careful rounds lower the objective, so only rounding can bring the same signs back.
            # The strongest column then gets one try alone, free of any that rounding put forward.
            pattern = signs.astype(np.int8).tobytes()
            if not len(entering) or seen[pattern] == 2:
                return w
            room = 1 if seen[pattern] else 4 + len(active) // 4
            seen[pattern] += rounds >= BOLD_ROUNDS
            entering = entering[np.argsort(-excess[entering])[:room]]
            signs[entering] = np.sign(pull[entering])
        raise PrecisionError(f"Rounding hides which coefficients are zero. {REMEDY}")

    def _settle(
        self, w: Array, signs: Array, mu: float, nu: float, bold: bool
    ) -> tuple[Array, Array]:
        """w and its residual, after dropping columns until the rest keep their signs.

        Dropping every wrong sign at once is quick but can cycle. The careful way walks from w
        towards the solution only as far as the first coefficient to reach 0.
        """
        active = signs.nonzero()[0]
        here, w = w[active], np.zeros(len(w))
        while len(active):
            goal, residual = self._solve_signed(active, signs[active], mu, nu)
            wrong = goal * signs[active] <= 0
            if not wrong.any():
                w[active] = goal
                return w, residual
            if not bold:
                reach = np.where(wrong, 0.0, np.inf)
                np.divide(here, here - goal, out=reach, where=wrong & (here * signs[active] > 0))
                here, wrong = here + reach.min() * (goal - here), reach == reach.min()
            active, here = active[~wrong], here[~wrong]
        return w, self.y

    def _solve_signed(
        self, active: Indices, signs: Array, mu: float, nu: float
    ) -> tuple[Array, Array]:
        """w from (X_AᵀX_A + νI)w = X_Aᵀy − μs, and its residual, by the quickest accurate way."""
        k, m = len(active), len(self.y)
        A, square = self.columns[active], self.smaller_square(active)
        if k <= m:
            if (R := cholesky(square, nu)) is not None:
                w = solve_factored(R, self.correlations[active] - mu * signs)
                return w, self.y - w @ A
        elif (R := cholesky(square, nu, least=0.0)) is not None:
            # The push-through identity gives an m×m system in place of a k×k one.
            w = A @ solve_factored(R, self.y + mu / nu * signs @ A) - mu / nu * signs
            residual = self.y - w @ A
            if (np.abs(A @ residual - nu * w - mu * signs) <= 100 * self.slack[active]).all():
                return w, residual
        # Ridge is least squares with √ν·I stacked under X, and QR does not square its condition.
        stacked = np.vstack([A.T, np.sqrt(nu) * np.eye(k)])
        Q, T = linalg.qr(stacked, mode="economic", overwrite_a=True, check_finite=False)
        shift = lapack.dtrtrs(T, mu * signs, trans=True)[0]
        explained = self.y @ Q[:m] - shift
        # Here w may be huge, and y − Xw would be too noisy to tell which column should enter.
        return lapack.dtrtrs(T, explained)[0], self.y - Q[:m] @ explained
