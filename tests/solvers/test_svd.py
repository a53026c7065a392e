import numpy as np
import pytest
from numpy.testing import assert_allclose

from regwidgets.solvers import pinv, svd


def test_one_rank_rule():
    A = np.array([[1, 2], [2, 4]])
    assert svd(A).rank == 1
    assert_allclose(pinv(A), A / 25)


def test_nan_is_named():
    with pytest.raises(ValueError, match=r"A\[0, 1\] is NaN"):
        svd([[1, np.nan], [0, 1]])


@pytest.mark.parametrize(("m", "n", "rank"), [(6, 4, 4), (4, 9, 2), (5, 5, 3), (3, 2, 0)])
def test_penrose_conditions_and_eckart_young(m, n, rank):
    rng = np.random.default_rng(0)
    A = rng.normal(size=(m, rank)) @ rng.normal(size=(rank, n))
    P, parts = pinv(A), svd(A)
    assert parts.rank == rank
    for left, right in [(A @ P @ A, A), (P @ A @ P, P), (A @ P, (A @ P).T), (P @ A, (P @ A).T)]:
        assert_allclose(left, right, atol=1e-12)
    for k in range(min(m, n) + 1):
        rest = A - parts.approx(k)
        assert np.linalg.norm(rest) == pytest.approx(parts.frobenius_error(k), abs=1e-12)
        assert np.linalg.norm(rest, 2) == pytest.approx(parts.spectral_error(k), abs=1e-12)
        assert parts.storage(k) == k * (m + n + 1)


def test_signs_are_fixed():
    A = np.random.default_rng(0).normal(size=(5, 3))
    assert_allclose(svd(-A).Vt, svd(A).Vt)
