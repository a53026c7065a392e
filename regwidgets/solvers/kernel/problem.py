"""Many kernel fits to the same data, with the work that they share done once."""

from __future__ import annotations

from dataclasses import replace

from numpy.typing import ArrayLike

from regwidgets.arrays import check_flag, column_labels
from regwidgets.kernels.functions import KernelLike, as_kernel
from regwidgets.solvers.kernel.fits import KernelRidgeFit, SVRFit
from regwidgets.solvers.kernel.kernel_ridge import KernelRidgeSolver
from regwidgets.solvers.kernel.svr import SVRSolver, check_parameters
from regwidgets.solvers.numerics.training_set import TrainingSet, as_kernel_data, training_set


class KernelProblem:
    """One data set and kernel, to be fitted many times, as by a slider.

    It keeps the Gram matrix and its factors, and starts each SVR from its nearest earlier answer.
    The fits do not refer to it, so deleting the problem frees that memory.

    Parameters
    ----------
    X : array of shape (N, d) or (N,)
        The inputs, with a row for each point.
    y : array of shape (N,)
        The targets.
    kernel : Kernel, str or function
        A kernel such as `RBF(2.0)`, a name such as "rbf", or a function of two points.
    standardize : bool, default False
        Whether the kernel sees each column in units of its standard deviation.

    Examples
    --------
    >>> from regwidgets.solvers import KernelProblem
    >>> problem = KernelProblem([0, 1, 2, 3], [0, 2, 1, 4], "rbf")
    >>> [len(problem.svr(epsilon=epsilon, C=10).support) for epsilon in (0.1, 1, 3)]
    [4, 3, 0]
    """

    def __init__(
        self, X: ArrayLike, y: ArrayLike, kernel: KernelLike, standardize: bool = False
    ) -> None:
        self.kernel = as_kernel(kernel)
        self._X, self._y = (array.copy() for array in as_kernel_data(X, y))
        self._labels = column_labels(X)
        self._standardize = check_flag(standardize, "standardize")
        # The data is centred only for an intercept, so each setting has solvers of its own.
        self._ridge_solvers: dict[bool, KernelRidgeSolver] = {}
        self._svr_solvers: dict[bool, SVRSolver] = {}

    def ridge(self, lam: float, intercept: bool = False) -> KernelRidgeFit:
        """Fit kernel ridge regression.

        Parameters
        ----------
        lam : float
            The penalty λ ≥ 0.
        intercept : bool, default False
            Whether to fit an unpenalised b.

        Returns
        -------
        KernelRidgeFit
            The same fit as `kernel_ridge` gives.

        Examples
        --------
        >>> from regwidgets.solvers import KernelProblem
        >>> problem = KernelProblem([0, 1, 2], [1, 3, 2], "rbf")
        >>> [round(problem.ridge(lam).degrees_of_freedom, 2) for lam in (0, 0.1, 10)]
        [3.0, 2.02, 0.1]
        """
        return self._ridge_solver(intercept).fit(lam)

    def svr(
        self,
        *,
        epsilon: float = 0.1,
        C: float | None = None,
        lam: float | None = None,
        intercept: bool = True,
        start: SVRFit | ArrayLike | None = None,
    ) -> SVRFit:
        """Fit support vector regression.

        Parameters
        ----------
        epsilon : float, default 0.1
            The tube's half-width ε ≥ 0, in the units of y.
        C : float, default 1
            The cost of each unit by which a point lies outside the tube.
        lam : float, optional
            The penalty λ = 1/(2NC), to be given in place of C.
        intercept : bool, default True
            Whether to fit an unpenalised b.
        start : SVRFit or array of shape (N,), optional
            A fit to similar data, or its β, for use until this problem has an answer of its own.

        Returns
        -------
        SVRFit
            The same fit as `svr` gives.

        Examples
        --------
        >>> from regwidgets.solvers import KernelProblem
        >>> KernelProblem([0, 1, 2], [0, 1, 2], "linear").svr(epsilon=0.5, C=10).support
        array([0, 2])
        """
        epsilon, C = check_parameters(epsilon, C, lam, len(self._y))
        return self._svr_solver(intercept).fit(epsilon, C, start)

    def largest_C(self, intercept: bool = True) -> float:
        """Where a slider for C should end, to stay well clear of a `PrecisionError`.

        Parameters
        ----------
        intercept : bool, default True
            Whether the fits will have an intercept.

        Returns
        -------
        float
            The C up to which rounding moves a fit by at most about 1e-6 of the range of y.

        Examples
        --------
        >>> from regwidgets.solvers import KernelProblem
        >>> f"{KernelProblem([0, 1, 2], [1, 3, 2], 'rbf').largest_C():.0e}"
        '4e+08'
        """
        return self._svr_solver(intercept).largest_C()

    def smallest_lam(self, intercept: bool = False) -> float:
        """Where kernel ridge's λ slider should end, to stay well clear of a `PrecisionError`.

        Parameters
        ----------
        intercept : bool, default False
            Whether the fits will have an intercept.

        Returns
        -------
        float
            The λ down to which rounding moves a fit by at most about 1e-6 of the range of y.

        Examples
        --------
        >>> from regwidgets.solvers import KernelProblem
        >>> f"{KernelProblem([0, 1, 2], [1, 3, 2], 'rbf').smallest_lam():.0e}"
        '2e-09'
        """
        return self._ridge_solver(intercept).system.smallest_lam()

    def _ridge_solver(self, intercept: bool) -> KernelRidgeSolver:
        if check_flag(intercept, "intercept") not in self._ridge_solvers:
            self._ridge_solvers[intercept] = KernelRidgeSolver(self._training_set(intercept))
        return self._ridge_solvers[intercept]

    def _svr_solver(self, intercept: bool) -> SVRSolver:
        if check_flag(intercept, "intercept") not in self._svr_solvers:
            self._svr_solvers[intercept] = SVRSolver(self._training_set(intercept))
        return self._svr_solvers[intercept]

    def _training_set(self, intercept: bool) -> TrainingSet:
        data = training_set(self._X, self._y, self.kernel, intercept, self._standardize)
        return replace(data, labels=self._labels)
