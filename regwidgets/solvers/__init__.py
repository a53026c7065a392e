"""Arrays in, frozen results out. Each fit carries `gap`, the proof that it is the optimum.

A linear solver takes three steps: `scaling.prepare` checks, centres and scales the data, an
algorithm finds w, and `proof.check_optimality` passes the fit or refuses it. Where to read each:

function                    its objective is in   its algorithm is in
least_squares, ridge        closed_form           closed_form, spectrum (the SVD), factors
lasso                       sparse                homotopy
elastic_net                 sparse                sign_search
the three *_path            paths                 the same three
least_absolute              robust                absolute_simplex
epsilon_insensitive         robust                absolute_simplex
huber                       robust                huber_newton, line_search
constrained                 constraint            bowl (the loss), balls (the budget)
gradient_descent            descent               descent, on a landscape
coordinate_descent          descent               descent, on a landscape
polynomial                  polynomial            ridge or lasso, in a polynomial_basis
feature_fit                 feature_maps          ridge or lasso on φ(x)
kernel_ridge                kernel_problem        kernel_ridge_problem, on a gram_matrix
svr                         kernel_problem        support_vectors/, on a gram_matrix
svd, pinv                   decomposition         decomposition
cross_validate              validation            validation
ridge_leave_one_out         leave_one_out         leave_one_out

The results' classes are in fits and kernel_fit. Four modules work out what one viewer shows:
equal_error, solution_set, truncation and zero_regions.
"""

from regwidgets.solvers.cross_validation import CrossValidation, cross_validate, split_rows
from regwidgets.solvers.kernel.fits import KernelFit, KernelRidgeFit, SVRFit
from regwidgets.solvers.kernel.kernel_ridge import kernel_ridge
from regwidgets.solvers.kernel.problem import KernelProblem
from regwidgets.solvers.kernel.svr import svr
from regwidgets.solvers.leave_one_out import ridge_leave_one_out
from regwidgets.solvers.linear.constrained import ConstrainedFit, constrained
from regwidgets.solvers.linear.descent import (
    Descent,
    GradientRun,
    coordinate_descent,
    gradient_descent,
)
from regwidgets.solvers.linear.elastic_net import ElasticNetPath, elastic_net, elastic_net_path
from regwidgets.solvers.linear.feature_maps import CurveFit, feature_fit
from regwidgets.solvers.linear.lasso import Knot, LassoPath, lasso, lasso_path
from regwidgets.solvers.linear.least_squares import LeastSquaresFit, least_squares
from regwidgets.solvers.linear.path import Path
from regwidgets.solvers.linear.polynomial import polynomial
from regwidgets.solvers.linear.ridge import RidgePath, ridge, ridge_path
from regwidgets.solvers.linear.robust import epsilon_insensitive, huber, least_absolute
from regwidgets.solvers.linear.svd import SVD, pinv, svd
from regwidgets.solvers.numerics.optimality import PrecisionError
from regwidgets.solvers.results import Fit, LinearFit

__all__ = [
    "SVD",
    "ConstrainedFit",
    "CrossValidation",
    "CurveFit",
    "Descent",
    "ElasticNetPath",
    "Fit",
    "GradientRun",
    "KernelFit",
    "KernelProblem",
    "KernelRidgeFit",
    "Knot",
    "LassoPath",
    "LeastSquaresFit",
    "LinearFit",
    "Path",
    "PrecisionError",
    "RidgePath",
    "SVRFit",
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
