"""The elastic net at given penalties, by searching for the signs of its coefficients.

Write μ = Nλρ/2 and ν = Nλ(1 − ρ). Given the signs s, the non-zero coefficients solve the linear
system (X_AᵀX_A + νI)w = X_Aᵀy − μs. The signs are right when w agrees with them and no other
column has |xⱼᵀr| > μ.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.linalg import lapack

from regwidgets.solvers.checks import EPS, Array, Indices, PrecisionError
from regwidgets.solvers.scaling import REMEDY, Problem
from regwidgets.solvers.spectrum import compress

WELL_CONDITIONED = 1e-6  # a reciprocal condition number at which XᵀX still leaves ten digits
BOLD_ROUNDS = 12


class SignSearch:
    """Solves one problem's elastic net, for 0 < ρ < 1 and any λ > 0."""

    def __init__(self, problem: Problem, l1_ratio: float) -> None:
        X, self.y = compress(problem.X, problem.y)
        self.columns = np.ascontiguousarray(X.T)
        self.correlations = self.columns @ self.y
        self.norms = np.where(problem.norms, problem.norms, 1.0)
        self.slack = 16 * EPS * self.norms * np.linalg.norm(problem.y)
        self.mu, self.nu = len(problem.y) * l1_ratio / 2, len(problem.y) * (1 - l1_ratio)
        self.lam_max = float(np.abs(self.correlations).max() / self.mu)

    @cached_property
    def gram(self) -> Array:
        return self.columns @ self.columns.T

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

    def _solve_together(self, lams: Array) -> tuple[Array, NDArray[np.bool_]]:
        """With few columns, guess and correct the signs for every λ at once. Most settle."""
        d = len(self.columns)
        rows, solved = np.zeros((len(lams), d)), lams >= self.lam_max
        if d > 32:
            return rows, solved
        # In units where the columns have length 1, so that their scales cost no accuracy.
        gram = self.gram / self.norms / self.norms[:, None]
        target, slack, identity = self.correlations / self.norms, self.slack / self.norms, np.eye(d)
        lowest = np.linalg.eigvalsh(gram)[0] + self.nu * lams / self.norms.max() ** 2
        todo = np.flatnonzero(~solved & (lowest > WELL_CONDITIONED * d))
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
        signs, seen = np.sign(w), set[bytes]()
        for rounds in range(1000 + 10 * len(w)):
            w = self._settle(w, signs, mu, nu, bold=rounds < BOLD_ROUNDS)
            signs = np.sign(w)
            active = signs.nonzero()[0]
            pull = self.columns @ (self.y - w[active] @ self.columns[active])
            excess = (np.abs(pull) - mu - self.slack) / self.norms
            excess[active] = 0.0
            entering = (excess > 0).nonzero()[0]
            # Careful rounds lower the objective, so only rounding can bring the same signs back.
            pattern = signs.astype(np.int8).tobytes()
            if not len(entering) or pattern in seen:
                return w
            if rounds >= BOLD_ROUNDS:
                seen.add(pattern)
            entering = entering[np.argsort(-excess[entering])[: 4 + len(active) // 4]]
            signs[entering] = np.sign(pull[entering])
        raise PrecisionError(f"Rounding hides which coefficients are zero. {REMEDY}")

    def _settle(self, w: Array, signs: Array, mu: float, nu: float, bold: bool) -> Array:
        """Drop columns until the solution on the rest has the signs that it was solved for.

        Dropping every wrong sign at once is quick but can cycle. The careful way walks from w
        towards the solution only as far as the first coefficient to reach 0.
        """
        active = signs.nonzero()[0]
        here, w = w[active], np.zeros(len(w))
        while len(active):
            goal = self._solve_signed(active, signs[active], mu, nu)
            wrong = goal * signs[active] <= 0
            if not wrong.any():
                w[active] = goal
                break
            if not bold:
                reach = np.where(wrong, 0.0, np.inf)
                np.divide(here, here - goal, out=reach, where=wrong & (here * signs[active] > 0))
                here, wrong = here + reach.min() * (goal - here), reach == reach.min()
            active, here = active[~wrong], here[~wrong]
        return w

    def _solve_signed(self, active: Indices, signs: Array, mu: float, nu: float) -> Array:
        """Solve (X_AᵀX_A + νI)w = X_Aᵀy − μs by the quickest method that is accurate here."""
        k, (d, m) = len(active), self.columns.shape
        A = self.columns[active]
        if k <= m:
            gram = self.gram[active][:, active] if d <= m else A @ A.T
            w = _solve_definite(gram, nu, self.correlations[active] - mu * signs)
            if w is not None:
                return w
        elif (dual := _solve_definite(A.T @ A, nu, self.y + mu / nu * signs @ A)) is not None:
            # The push-through identity: an m×m system in place of a k×k one.
            w = A @ dual - mu / nu * signs
            if mu / nu < 1e3 * np.abs(w).max():
                return w
        # Ridge is least squares with √ν·I stacked under X, and QR does not square its condition.
        R, z = compress(np.vstack([A.T, np.sqrt(nu) * np.eye(k)]), np.append(self.y, np.zeros(k)))
        shift = linalg.solve_triangular(R, mu * signs, trans="T", check_finite=False)
        return linalg.solve_triangular(R, z - shift, check_finite=False)


def _solve_definite(gram: Array, nu: float, right: Array) -> Array | None:
    """(gram + νI)⁻¹·right by Cholesky, or None where that would lose too many digits."""
    diagonal = gram.diagonal() + nu
    np.fill_diagonal(gram, diagonal)
    factor, failed = lapack.dpotrf(gram.T, lower=True, overwrite_a=True, clean=False)
    if failed or (factor.diagonal() ** 2 < 10 * WELL_CONDITIONED * diagonal).any():
        return None
    solution: Array = lapack.dpotrs(factor, right, lower=True)[0]
    return solution
