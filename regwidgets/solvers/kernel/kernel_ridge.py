"""Kernel ridge regression: α = (K + NλI)⁻¹y, and ŷ(x) = Σᵢ αᵢκ(xᵢ, x).

Ridge regression on features Φ has the weights w = (ΦᵀΦ + NλI)⁻¹Φᵀy. By the push-through identity
that is w = Φᵀα, with α as above and the Gram matrix K = ΦΦᵀ. So the fit needs only the kernel.

The fitted values are Kα, and the equation Kα + Nλα = y says that the residuals are Nλα. Every fit
is checked against that before it is returned.

With an intercept, the equations are (K + NλI)α + b = y and Σαᵢ = 0. Centring the features and y
turns them into the plain equation again, and then b is the mean of y − Kα.

Read `kernel_ridge`, then `KernelRidgeSolver.fit`. The matrix is never inverted: the equation is
solved with a Cholesky factor, or with the eigenvectors of K when there are many values of λ.

References
----------
C. Saunders, A. Gammerman and V. Vovk (1998), "Ridge regression learning algorithm in dual
variables", Proceedings of the 15th International Conference on Machine Learning.
"""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, check_nonnegative
from regwidgets.kernels.functions import KernelLike
from regwidgets.solvers.kernel.fits import KernelRidgeFit
from regwidgets.solvers.numerics.blas_threads import one_blas_thread
from regwidgets.solvers.numerics.explicit_features import ExplicitFeatures, PrimalSolution
from regwidgets.solvers.numerics.kernel_ridge_system import KernelRidgeSystem
from regwidgets.solvers.numerics.optimality import PrecisionError
from regwidgets.solvers.numerics.training_set import TrainingSet, check_magnitude, training_set


def kernel_ridge(
    X: ArrayLike,
    y: ArrayLike,
    kernel: KernelLike,
    lam: float,
    *,
    intercept: bool = False,
    standardize: bool = False,
) -> KernelRidgeFit:
    """Kernel ridge regression: minimise (1/N)‖y − Φw − b‖² + λ‖w‖², knowing only K = ΦΦᵀ.

    Parameters
    ----------
    X : array of shape (N, d) or (N,)
        The inputs, with a row for each point.
    y : array of shape (N,)
        The targets.
    kernel : Kernel, str or function
        A kernel such as `RBF(2.0)`, a name such as "rbf", or a function of two points.
    lam : float
        The penalty λ ≥ 0. At 0, α is the minimum-norm solution K†y.
    intercept : bool, default False
        Whether to fit an unpenalised b. The textbook form has none.
    standardize : bool, default False
        Whether the kernel sees each column in units of its standard deviation.

    Returns
    -------
    KernelRidgeFit
        Its `dual_coef` is α.

    Raises
    ------
    PrecisionError
        If λ is so small, or x so large, that 64-bit floats cannot hold the answer.

    Examples
    --------
    >>> import numpy as np
    >>> from regwidgets.kernels import RBF
    >>> from regwidgets.solvers import kernel_ridge
    >>> x, y, kernel, lam = [0, 1, 2], [1, 3, 2], RBF(1.0), 0.1
    >>> kernel_ridge(x, y, kernel, lam).dual_coef.round(3)
    array([-0.314,  2.2  ,  0.545])
    >>> np.linalg.solve(kernel(x) + 3 * lam * np.eye(3), y).round(3)
    array([-0.314,  2.2  ,  0.545])
    """
    data = training_set(X, y, kernel, intercept, standardize)
    return KernelRidgeSolver(data).fit(lam)


class KernelRidgeSolver:
    """Kernel ridge on one training set. It keeps K and its factors, to serve many values of λ."""

    def __init__(self, data: TrainingSet) -> None:
        self.data = data
        self.system = KernelRidgeSystem(data)
        self.features = ExplicitFeatures(data, self.system.smallest_lam)

    @one_blas_thread()
    def fit(self, lam: float) -> KernelRidgeFit:
        """The fit at this λ."""
        lam = check_magnitude(check_nonnegative(lam, "lam"), "lam")
        # Where the kernel has only a few features, ridge on Φ gives the same fit with more digits.
        if (primal := self.features.solve(lam)) is not None:
            return self._from_primal(primal, lam)

        data, N = self.data, len(self.data.y)
        alpha, degrees_of_freedom = self.system.solve(N * lam)  # α = (K + NλI)⁻¹y
        f = self.system.gram_times(alpha)  # Kα
        b = float(np.mean(data.y - f)) if data.has_intercept else 0.0
        residuals = data.y - f - b
        gap = self.system.checked_gap(alpha, residuals, N * lam)  # are the residuals Nλα?
        return KernelRidgeFit(
            kernel=data.kernel,
            dual_coef=alpha,
            intercept=data.original_intercept(alpha, b),
            gap=gap,
            lam=lam,
            residuals=residuals,
            degrees_of_freedom=degrees_of_freedom,
            _data=data,
            _b=b,
        )

    def _from_primal(self, primal: PrimalSolution, lam: float) -> KernelRidgeFit:
        return KernelRidgeFit(
            kernel=self.data.kernel,
            dual_coef=primal.alpha,
            intercept=primal.intercept,
            gap=primal.fit.gap,
            lam=lam,
            residuals=primal.residuals,
            degrees_of_freedom=primal.degrees_of_freedom,
            _data=self.data,
            _b=primal.fit.intercept,
            _primal=primal.fit,
        )


def _path_predictions(
    X: Array,
    y: Array,
    X_new: Array,
    lams: Array,
    *,
    kernel: KernelLike,
    intercept: bool = False,
    standardize: bool = False,
) -> Array:
    """Predictions with a column for each λ, from one Gram matrix; infinite where refused."""
    solver = KernelRidgeSolver(training_set(X, y, kernel, intercept, standardize))
    predicted = np.full((len(X_new), len(lams)), np.inf)
    for column, lam in enumerate(lams):
        with suppress(PrecisionError):
            predicted[:, column] = solver.fit(lam).predict(X_new)
    return predicted


kernel_ridge.path_predictions = _path_predictions  # type: ignore[attr-defined]  # for cross_validate
