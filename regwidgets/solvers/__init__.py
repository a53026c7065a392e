"""Regression solvers: arrays in, frozen results out.

Every fit is checked against its optimality conditions, and `gap` says how closely it meets them.
If 64-bit floats cannot deliver the answer, the solver raises `PrecisionError`.

Each method has a file that opens with its formula or its loop:

least_squares                               linear/least_squares.py
ridge, ridge_path                           linear/ridge.py
pcr, pcr_path                               linear/pcr.py
lasso, lasso_path                           linear/lasso.py
elastic_net, elastic_net_path               linear/elastic_net.py
least_absolute, huber, epsilon_insensitive  linear/robust.py
gradient_descent, coordinate_descent        linear/descent.py
constrained                                 linear/constrained.py
polynomial                                  linear/polynomial.py
feature_fit                                 linear/feature_maps.py
svd, pinv                                   linear/svd.py
kernel_ridge                                kernel/kernel_ridge.py
svr                                         kernel/svr.py
cross_validate, split_rows                  cross_validation.py
ridge_leave_one_out                         leave_one_out.py

What is there only for accuracy or speed is in numerics/, which a student need not read.
"""

from regwidgets.solvers.cross_validation import CrossValidation, cross_validate
from regwidgets.solvers.folds import split_rows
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
from regwidgets.solvers.linear.pcr import PCRPath, pcr, pcr_path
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
    "PCRPath",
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
    "pcr",
    "pcr_path",
    "pinv",
    "polynomial",
    "ridge",
    "ridge_leave_one_out",
    "ridge_path",
    "split_rows",
    "svd",
    "svr",
]
