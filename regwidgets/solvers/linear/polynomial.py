"""Polynomial regression: a linear fit on the features x, x², …, xᵈ."""

from __future__ import annotations

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import (
    Array,
    Labels,
    as_data,
    as_features,
    check_nonnegative,
    column_labels,
)
from regwidgets.solvers.linear.feature_maps import PATHS, SOLVERS, CurveFit, as_penalty
from regwidgets.solvers.numerics.polynomial_basis import Basis, PolynomialBases
from regwidgets.solvers.results import LinearFit
from regwidgets.text import superscript


def polynomial(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    lam: float = 0.0,
    penalty: str = "ridge",
    *,
    intercept: bool = True,
    standardize: bool = True,
) -> CurveFit:
    """Polynomial regression: minimise (1/N)‖y − Φw − b‖² + λ‖w‖², or + λ‖w‖₁.

    Row i of the design matrix Φ is (xᵢ, xᵢ², …, xᵢᵈ). The curve is not linear in x, but it is
    linear in w, so this is ridge regression or the lasso on Φ.

    High powers are nearly dependent, and rounding would spoil a fit that has no penalty. Every
    basis of the polynomials gives the same curve at λ = 0, so there Φ holds a well-conditioned
    one, the Newton basis, in place of the powers.

    Parameters
    ----------
    x : array_like of shape (N,) or (N, 1)
        The one input.
    y : array_like of shape (N,)
        The target.
    degree : int
        The highest power d, from 0 to 50.
    lam : float, default 0
        The weight λ of the penalty. At 0 the fit is least squares.
    penalty : {"ridge", "lasso"}, default "ridge"
        Whether the penalty is ‖w‖² or ‖w‖₁.
    intercept : bool, default True
        Whether to fit b, which is not penalised.
    standardize : bool, default True
        Whether Φ holds the powers of the standardised x, each standardised in turn. If not, it
        holds the powers of x itself.

    Returns
    -------
    CurveFit
        Its `coef` is for x, x², … in the data's own units, and its `weights` are w. Far from the
        origin the terms of `coef` cancel, so evaluate the curve with `predict`.

    Raises
    ------
    PrecisionError
        If the penalised powers are too large or too alike for 64-bit floats.

    Examples
    --------
    >>> from regwidgets import solvers
    >>> fit = solvers.polynomial([0, 1, 2, 3], [1, 6, 17, 34], degree=2)  # 1 + 2x + 3x²
    >>> round(fit.intercept, 6), fit.coef.round(6)
    (1.0, array([2., 3.]))
    >>> fit.predict([4]).round(6)
    array([57.])

    References
    ----------
    Bishop (2006), Pattern Recognition and Machine Learning, section 1.1.
    """
    lam, penalty = check_nonnegative(lam, "lam"), as_penalty(penalty)
    labels = column_labels(x)
    x, y = _as_one_column(x, y)
    bases = PolynomialBases(x, degree, intercept, standardize)

    basis = bases.choose(y, lam, penalty)
    Phi = _design_matrix(basis, x)
    fit = SOLVERS[penalty](Phi, y, lam, intercept=intercept, standardize=standardize)

    # The fit is in terms of `basis`. Multiplying it out gives the coefficients of 1, x, x², …
    coef = fit.coef[: len(basis)]
    constant, *by_power = basis.to_powers(coef)
    return CurveFit(
        coef=np.array(by_power),
        intercept=float(constant + fit.intercept),
        gap=fit.gap,
        weights=bases.penalised_weights(basis, coef),
        names=power_names(len(basis)),
        _curve=partial(_predict, fit, basis, labels),
    )


def power_names(degree: int) -> tuple[str, ...]:
    """The names "x", "x²", … up to this degree."""
    return tuple(f"x{superscript(k)}" if k > 1 else "x" for k in range(1, degree + 1))


def _as_one_column(x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    X, target = as_data(x, y)
    if X.shape[1] != 1:
        raise ValueError(
            f"x must be one column, but its shape is {X.shape}. For several, use "
            "feature_fit, or kernel_ridge with a Polynomial kernel."
        )
    return X[:, 0], target


def _design_matrix(basis: Basis, x: Array) -> Array:
    """Φ. A solver needs at least one column, so degree 0 gets a column of zeros."""
    if not len(basis):
        return np.zeros((len(x), 1))
    return basis(x)


def _predict(fit: LinearFit, basis: Basis, labels: Labels, x: ArrayLike) -> Array:
    # Far from the data a high power can pass the size that `fit.predict` accepts as input.
    Phi = _design_matrix(basis, as_features(x, 1, "x", labels)[:, 0])
    return (Phi - fit.x_center) @ fit.coef + fit.y_center


def polynomial_predictions(
    x: Array,
    y: Array,
    new: Array,
    lams: Array,
    degree: int,
    penalty: str = "ridge",
    intercept: bool = True,
    standardize: bool = True,
) -> Array:
    """The predictions at `new`, a column for each λ, from one regularisation path."""
    x, y = _as_one_column(x, y)
    options = {"intercept": intercept, "standardize": standardize}
    predictions, penalised = np.empty((len(new), len(lams))), lams > 0
    if penalised.any():
        basis = PolynomialBases(x, degree, **options).choose(y, lams[penalised].min(), penalty)
        path = PATHS[as_penalty(penalty)](_design_matrix(basis, x), y, **options)
        predictions[:, penalised] = path.predict(_design_matrix(basis, new[:, 0]), lams[penalised])
    if not penalised.all():
        fit = polynomial(x, y, degree, 0.0, penalty, **options)
        predictions[:, ~penalised] = fit.predict(new)[:, None]
    return predictions
