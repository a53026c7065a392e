"""Data and independent oracles for the tests of the linear solvers."""

import mpmath
import numpy as np


def noisy(n, d, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) + 0.5 * rng.normal(size=(n, 1)) + rng.normal(size=d)
    return X, X[:, :3].sum(axis=1) + rng.normal(size=n) + 4


def powers(degree=15):
    """Centred, standardised powers of a skewed x, and a centred y."""
    rng = np.random.default_rng(1)
    x = rng.gamma(4.0, size=50)
    X = ((x - x.mean()) / x.std())[:, None] ** np.arange(1, degree + 1)
    y = np.sin(x) + 0.3 * rng.normal(size=50)
    return (X - X.mean(axis=0)) / X.std(axis=0), y - y.mean()


def exact(X, y, lam, l1_ratio, guess):
    """The elastic net without intercept, in 80 digits. `guess` only shortens the search."""
    n, d = X.shape
    with mpmath.workdps(80):
        A = mpmath.matrix(X.tolist())
        mu = mpmath.mpf(lam) * n * l1_ratio / 2
        G = A.T * A + mpmath.mpf(lam) * n * (1 - l1_ratio) * mpmath.eye(d)
        c = A.T * mpmath.matrix(y.tolist())
        signs = [int(np.sign(v)) if mu else 1 for v in guess]
        for _ in range(200):
            on = [j for j in range(d) if signs[j]]
            system = mpmath.matrix([[G[i, j] for j in on] for i in on])
            solved = mpmath.lu_solve(system, [c[j] - mu * signs[j] for j in on])
            w = mpmath.matrix([solved[on.index(j)] if signs[j] else 0 for j in range(d)])
            Xtr = c - G * w
            wrong = [j for j in range(d) if (signs[j] * w[j] < 0 if j in on else abs(Xtr[j]) > mu)]
            if not (mu and wrong):
                return np.array(w.tolist(), dtype=float).ravel()
            signs[wrong[0]] = 0 if wrong[0] in on else int(mpmath.sign(Xtr[wrong[0]]))
    raise AssertionError("the oracle did not settle")


def assert_optimal(X, y, fit, lam, l1_ratio, intercept=True):
    """The optimality conditions, written out apart from the solvers' own `gap`."""
    r = y - fit.predict(X)
    correlations = 2 * X.T @ r / len(y) - 2 * lam * (1 - l1_ratio) * fit.coef
    allowed = 1e-9 * np.linalg.norm(X, axis=0) * np.linalg.norm(y) / len(y)
    on = fit.coef != 0
    assert np.all(np.abs(correlations) <= lam * l1_ratio + allowed)
    assert np.all(np.abs(correlations - lam * l1_ratio * np.sign(fit.coef))[on] <= allowed[on])
    assert not intercept or abs(r.mean()) <= 1e-9 * np.abs(y).max()
