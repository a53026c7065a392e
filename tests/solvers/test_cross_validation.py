import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from regwidgets import solvers
from regwidgets.kernels import RBF
from regwidgets.solvers import (
    PrecisionError,
    cross_validate,
    elastic_net,
    lasso,
    least_squares,
    ridge,
    ridge_leave_one_out,
    split_rows,
)
from tests.solvers.linear_problems import noisy

X, y = noisy(40, 4)
LAMS = [3, 0.3, 0.03, 0]


def test_scaling_is_learnt_inside_each_fold():
    cv = cross_validate(ridge, X, y, lam=LAMS, standardize=True)
    folds = [(np.delete(np.arange(40), test), test) for test in split_rows(40)]
    for lam, mean, se in zip(LAMS, cv.mean, cv.se, strict=True):
        model = make_pipeline(StandardScaler(), Ridge(36 * lam))
        errors = -cross_val_score(model, X, y, cv=folds, scoring="neg_mean_squared_error")
        assert_allclose([mean, se], [errors.mean(), errors.std(ddof=1) / np.sqrt(10)])


@pytest.mark.parametrize(
    ("name", "features", "grid"),
    [
        ("lasso", X, {"lam": LAMS}),
        ("elastic_net", X, {"lam": LAMS, "l1_ratio": [0, 0.5, 1], "intercept": False}),
        ("polynomial", X[:, 0], {"degree": range(1, 4), "lam": LAMS}),
        ("kernel_ridge", X, {"kernel": [RBF(1.0), RBF(3.0)], "lam": LAMS[:3]}),
    ],
)
def test_whole_paths_score_as_separate_fits_do(name, features, grid):
    solver = getattr(solvers, name)
    quick = cross_validate(solver, features, y, 4, **grid)
    plain = cross_validate(lambda *data, **kw: solver(*data, **kw), features, y, 4, **grid)
    assert_allclose(quick.mean, plain.mean)
    assert (quick.best, quick.lam_1se) == (plain.best, plain.lam_1se)


def test_best_and_one_standard_error():
    cv = cross_validate(lasso, X, y)
    lams, i = cv.grid["lam"], cv.mean.argmin()
    assert cv.best == {"lam": lams[i]}
    assert_allclose(cv.best_fit.coef, lasso(X, y, lams[i]).coef)
    assert cv.mean[lams == cv.lam_1se] <= cv.mean[i] + cv.se[i] < cv.mean[lams > cv.lam_1se].min()
    assert cross_validate(elastic_net, X, y, l1_ratio=[0.2, 0.8]).mean.shape == (2, 100)


def test_the_seed_decides_the_folds():
    means = [cross_validate(least_squares, X, y, seed=seed).mean for seed in (0, 0, 1)]
    assert means[0] == means[1] != means[2]


def test_a_refused_fit_cannot_win():
    def fussy(X, y, lam):
        if lam < 1:
            raise PrecisionError("too small")
        return ridge(X, y, lam)

    assert cross_validate(fussy, X, y, lam=LAMS).best == {"lam": 3}
    with pytest.raises(PrecisionError, match="too small"):
        cross_validate(fussy, X, y, lam=[0.1])


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("shape", [(14, 3), (8, 20)])
def test_closed_form_leave_one_out(shape, intercept):
    X, y = noisy(*shape)
    X = np.column_stack([X, np.arange(len(y)) == 0])  # a category with one member: leverage 1
    closed = ridge_leave_one_out(X, y, LAMS, intercept=intercept)
    refitted = cross_validate(ridge, X, y, len(y), lam=LAMS, intercept=intercept)
    assert_allclose([closed.mean, closed.se], [refitted.mean, refitted.se])
    assert_allclose(closed.best_fit.coef, refitted.best_fit.coef)


def test_a_wrong_keyword_or_a_path_is_named():
    with pytest.raises(TypeError, match=r"ridge has no keyword 'lams'.*'lam'"):
        cross_validate(ridge, X, y, lams=LAMS)
    with pytest.raises(TypeError, match="Pass lasso, not lasso_path"):
        cross_validate(solvers.lasso_path, X, y)
