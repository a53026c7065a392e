import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet

from regwidgets.solvers import elastic_net, elastic_net_path
from tests.solvers.linear_problems import assert_optimal, exact, noisy, powers


@pytest.mark.parametrize("shape", [(40, 8), (90, 40), (15, 80)])
@pytest.mark.parametrize("rho", [0.05, 0.5, 1])
def test_matches_scikit_learn(shape, rho):
    X, y = noisy(*shape)
    model = ElasticNet(0.1 * (1 - rho / 2), l1_ratio=rho / (2 - rho), tol=1e-13, max_iter=10**6)
    expected = model.fit(X, y).coef_
    assert_allclose(elastic_net(X, y, 0.1, rho).coef, expected, atol=1e-8)
    path = elastic_net_path(X, y, rho)
    assert not path.coefs[0].any()
    assert path.coefs[1].any()
    assert_allclose(path.coefs_at([5, 0.1, 0, 0.1])[[1, 3]], [expected] * 2, atol=1e-8)
    assert np.array_equal(path.at(0.1).coef == 0, expected == 0)
    for lam in path.lams[::9]:
        assert_optimal(X, y, path.at(lam), lam, rho)


@pytest.mark.parametrize("lam", [0, 1e-9, 0.1])
def test_copies_share_their_weight(lam):
    X, y = noisy(20, 3)
    w = elastic_net(np.tile(X, 2), y, lam, 0.5).coef
    assert_allclose(w[:3], w[3:], rtol=1e-5)


def test_degrees_of_freedom_are_the_divergence_of_the_fit():
    X, y = noisy(12, 20)
    base = elastic_net(X, y, 0.2, 0.5).predict(X)
    moved = [elastic_net(X, y + step, 0.2, 0.5).predict(X) for step in 1e-6 * np.eye(12)]
    divergence = np.trace(moved - base) / 1e-6
    assert_allclose(elastic_net_path(X, y, 0.5).df_at([0.2, 0]), [divergence - 1, 11], rtol=1e-6)


@pytest.mark.parametrize("lam", [1e-18, 1e-13, 1e-8, 1e-3])
def test_degree_fifteen(lam):
    X, y = powers()
    w = elastic_net(X, y, lam, 0.5).coef
    assert_allclose(w, exact(X, y, lam, 0.5, w), atol=1e-6 * np.abs(w).max())


def test_a_path_with_hundreds_of_active_columns_and_its_degrees_of_freedom():
    X, y = noisy(230, 700)
    path = elastic_net_path(X, y, 0.2, np.geomspace(3, 0.01, 40))
    counts = np.count_nonzero(path.coefs, axis=1)
    assert ((counts > 200) & (counts < 230)).sum() > 1
    assert (counts > 230).sum() > 1
    for lam, w, df in zip(path.lams, path.coefs, path.df_at(path.lams), strict=True):
        assert path.problem.gap(w, 0.2 * lam, 0.8 * lam) < 1e-12
        squares = np.linalg.svd((X - X.mean(axis=0))[:, w != 0], compute_uv=False) ** 2
        assert df == pytest.approx(np.sum(squares / (squares + 230 * 0.8 * lam)), rel=1e-10)


@pytest.mark.parametrize("rho", [0, 0.5, 1])
def test_a_path_lists_the_given_lams_for_any_ratio(rho):
    X, y = noisy(40, 4)
    path = elastic_net_path(X, y, rho, [0.1, 1])
    assert path.lams.tolist() == [1, 0.1]
    assert_allclose(path.coefs, [elastic_net(X, y, lam, rho).coef for lam in (1, 0.1)])


@pytest.mark.parametrize("lam", [1e8, 1e10, 1e12])
def test_a_short_column_is_exact_beside_long_ones_that_cancel(lam):
    for seed in range(8):
        random = np.random.default_rng(seed)
        X, y = random.integers(4, 25, (20, 1)) ** np.arange(1.0, 14), 1e9 * random.normal(size=20)
        w = elastic_net(X, y, lam, 0.01, intercept=False).coef
        assert_allclose(X @ w, X @ exact(X, y, lam, 0.01, w), atol=1e-6 * np.ptp(y))


@pytest.mark.parametrize("shape", [(40, 8), (15, 80)])
def test_a_path_does_not_depend_on_what_was_asked_before(shape):
    X, y = noisy(*shape)
    lams, used = [0.3, 0, 1e-4, 1e3, 0.02], elastic_net_path(X, y, 0.5)
    for lam in lams:
        used.coefs_at([lam])[:] = np.nan  # the caller's copy, which the path must not share
    assert_allclose(used.coefs_at(lams), elastic_net_path(X, y, 0.5).coefs_at(lams), atol=1e-10)
