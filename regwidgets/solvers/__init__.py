"""Arrays in, frozen results out. Each fit carries `gap`, the proof that it is the optimum."""

from regwidgets.solvers.closed_form import least_squares, ridge
from regwidgets.solvers.constraint import ConstrainedFit, constrained
from regwidgets.solvers.decomposition import pinv, svd
from regwidgets.solvers.descent import coordinate_descent, gradient_descent
from regwidgets.solvers.feature_maps import CurveFit, feature_fit
from regwidgets.solvers.fits import Fit, LinearFit
from regwidgets.solvers.kernel_fit import KernelRidgeFit, SVRFit
from regwidgets.solvers.kernel_problem import KernelProblem, kernel_ridge, svr
from regwidgets.solvers.leave_one_out import ridge_leave_one_out
from regwidgets.solvers.paths import elastic_net_path, lasso_path, ridge_path
from regwidgets.solvers.polynomials import polynomial
from regwidgets.solvers.proof import PrecisionError
from regwidgets.solvers.robust import epsilon_insensitive, huber, least_absolute
from regwidgets.solvers.sparse import elastic_net, lasso
from regwidgets.solvers.truncation import Truncations
from regwidgets.solvers.validation import cross_validate, split_rows

__all__ = [
    "ConstrainedFit",
    "CurveFit",
    "Fit",
    "KernelProblem",
    "KernelRidgeFit",
    "LinearFit",
    "PrecisionError",
    "SVRFit",
    "Truncations",
    "constrained",
    "coordinate_descent",
    "cross_validate",
    "elastic_net",
    "elastic_net_path",
    "epsilon_insensitive",
    "feature_fit",
    "gradient_descent",
    "huber",
    "kernel_ridge",
    "lasso",
    "lasso_path",
    "least_absolute",
    "least_squares",
    "pinv",
    "polynomial",
    "ridge",
    "ridge_leave_one_out",
    "ridge_path",
    "split_rows",
    "svd",
    "svr",
]
