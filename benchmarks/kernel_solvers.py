"""SVR and kernel ridge beside scikit-learn. Run as `python -m benchmarks.kernel_solvers`.

SVR has two floors: a slider's step is 5 times quicker than a libsvm fit, and a cold fit takes at
most twice libsvm's time. The table marks each time that misses its floor.

libsvm gets the tolerance 1e-8, the accuracy that we promise. It keeps kernel values in single
precision, so it ends further from the optimum than we do; the last column says how far apart the
two fits are, as a share of the range of y.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVR

from benchmarks.timing import duration, print_table, seconds
from regwidgets import datasets
from regwidgets.kernels import RBF
from regwidgets.solvers import KernelProblem, kernel_ridge, svr

STEPS = 10  # neighbouring stops of a slider that has 120
STEP_FLOOR, COLD_FLOOR = 5, 0.5  # libsvm's time over ours


def synthetic(n, d):
    random = np.random.default_rng(n + d)
    X = random.normal(size=(n, d))
    return X, np.sin(2 * X[:, 0]) + X.mean(axis=1) + 0.3 * random.normal(size=n)


def cases() -> Iterator[tuple[str, np.ndarray, np.ndarray, float]]:
    """A name, standardised X and y, and a length scale."""
    tables = [(f"{n:,}×{d}", *synthetic(n, d)) for d in (1, 5) for n in (200, 1000, 2000)]
    tables.append(("5,000×1", *synthetic(5000, 1)))
    diabetes, co2 = datasets.diabetes(), datasets.co2()
    tables += [("diabetes 442×10", diabetes.X, diabetes.y), ("co2 2,225×1", co2.X, co2.y)]
    for name, X, y in tables:
        yield name, (X - X.mean(0)) / X.std(0), (y - y.mean()) / y.std(), 0.6 * X.shape[1] ** 0.5


def libsvm(X, y, length_scale, epsilon, C):
    return SVR(gamma=0.5 / length_scale**2, epsilon=epsilon, C=C, tol=1e-8).fit(X, y)


def step_seconds(X, y, length_scale, stops: list[dict]) -> float:
    """The mean time of each stop after the first, in a problem that has fitted only the first."""
    times = []
    for _ in range(3):
        problem = KernelProblem(X, y, RBF(length_scale))
        problem.svr(**stops[0])
        start = time.perf_counter()
        for stop in stops[1:]:
            problem.svr(**stop)
        times.append((time.perf_counter() - start) / STEPS)
    return median(times)


def dragged(X, y, length_scale, epsilon, C) -> Callable[[], object]:
    first = svr(X, y, RBF(length_scale), epsilon=epsilon, C=C)

    def drag():
        fit, moved_X, moved_y = first, X.copy(), y.copy()
        for _ in range(STEPS):
            moved_X[0] += 0.02
            moved_y[0] += 0.05
            fit = svr(moved_X, moved_y, RBF(length_scale), epsilon=epsilon, C=C, start=fit)

    return drag


def against(ours: float, theirs: float, floor: float = 0) -> str:
    missed = ", missed" if theirs / ours < floor else ""
    return f"{duration(ours)} ({theirs / ours:.1f}×{missed})"


def svr_rows() -> Iterator[list[str]]:
    epsilon = 0.2
    for name, X, y, length_scale in cases():
        for C in (1, 10):
            ours = partial(svr, X, y, RBF(length_scale), epsilon=epsilon, C=C)
            theirs = partial(libsvm, X, y, length_scale, epsilon, C)
            stops = np.arange(STEPS + 1) - STEPS / 2
            # ε runs over one standard deviation of y, and C over six decades.
            wider = [{"epsilon": epsilon + k / 120, "C": C} for k in stops]
            harder = [{"epsilon": epsilon, "C": C * 10 ** (6 * k / 120)} for k in stops]
            drag = dragged(X, y, length_scale, epsilon, C)
            refit, cold, whole_drag = seconds(theirs, ours, drag, budget=0.3, patience=1)
            steps = [step_seconds(X, y, length_scale, slider) for slider in (wider, harder)]
            apart = abs(ours().fitted - theirs().predict(X)).max() / np.ptp(y)
            yield [
                name,
                str(C),
                duration(refit),
                against(cold, refit, COLD_FLOOR),
                *(against(step, refit, STEP_FLOOR) for step in steps),
                against(whole_drag / STEPS, refit),
                f"{apart:.0e}",
            ]


def ridge_rows() -> Iterator[list[str]]:
    lam = 1e-3
    for name, X, y, length_scale in cases():
        peer = KernelRidge(alpha=len(y) * lam, kernel="rbf", gamma=0.5 / length_scale**2)
        ours = partial(kernel_ridge, X, y, RBF(length_scale), lam)

        def whole_slider(X=X, y=y, length_scale=length_scale):
            problem = KernelProblem(X, y, RBF(length_scale))
            for stop in np.geomspace(1e-6, 1, 120):
                problem.ridge(stop)

        refit, cold = seconds(partial(peer.fit, X, y), ours, budget=0.2, patience=1)
        swept = against(seconds(whole_slider, budget=0, patience=0.3)[0] / 120, refit)
        apart = abs(ours().fitted - peer.predict(X)).max() / np.ptp(y)
        yield [name, duration(refit), against(cold, refit), swept, f"{apart:.0e}"]


def main() -> None:
    print("SVR with an RBF kernel. In brackets: how many times faster than a libsvm fit.\n")
    steps = ["step of ε", "step of C", "step of a dragged point"]
    print_table(["data", "C", "libsvm", "cold fit", *steps, "fits differ by"], svr_rows())
    print("\nKernel ridge. A step is the mean over 120 values of λ, factorisations included.\n")
    print_table(["data", "KernelRidge", "cold fit", "step of λ", "fits differ by"], ridge_rows())


if __name__ == "__main__":
    main()
