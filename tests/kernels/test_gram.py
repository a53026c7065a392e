import numpy as np
import pytest
from numpy.testing import assert_allclose

from regwidgets.kernels import (
    RBF,
    Laplacian,
    Linear,
    Periodic,
    Polynomial,
    Sigmoid,
    check_semidefinite,
    spectrum,
)
from regwidgets.kernels.low_rank import checked_low_rank_factor
from regwidgets.solvers import svd

VALID = [Linear(), Polynomial(3), RBF(1), RBF(1e4), Laplacian(1), Periodic(2), RBF(1) * Linear()]


def points(n):
    return np.random.default_rng(n).uniform(-3, 3, n)


@pytest.mark.parametrize("kernel", [*VALID, Sigmoid(1, 1)])
@pytest.mark.parametrize("n", [1, 20, 400])
def test_the_spectrum_matches_the_full_decomposition(kernel, n):
    K = kernel(points(n))
    found = spectrum(K)
    assert_allclose(found.eigenvalues, np.linalg.eigvalsh(K)[::-1], rtol=0, atol=found.tolerance)
    assert found.rank == svd(K).rank


def test_only_a_smooth_valid_kernel_takes_the_shortcut():
    x = points(400)
    assert checked_low_rank_factor(Polynomial(3)(x)).shape[1] <= 6
    assert checked_low_rank_factor(RBF(1)(x)).shape[1] < 40
    assert checked_low_rank_factor(Laplacian(1)(x)) is None
    assert checked_low_rank_factor(Sigmoid(1, 1)(x)) is None


def test_what_the_ridge_does():
    K = Polynomial(2)(points(10))
    ridged, found = K + 10 * 0.1 * np.eye(10), spectrum(K)
    assert found.condition() == np.inf
    assert found.condition(0.1) == pytest.approx(np.linalg.cond(ridged))
    assert found.degrees_of_freedom(0.1) == pytest.approx(np.trace(np.linalg.solve(ridged, K)))
    assert found.degrees_of_freedom(0) == 3
    assert spectrum(np.zeros((400, 400))).rank == 0


@pytest.mark.parametrize("kernel", VALID)
@pytest.mark.parametrize("n", [2, 20, 400])
def test_valid_kernels_pass(kernel, n):
    K = kernel(points(n))
    assert check_semidefinite(K)
    assert check_semidefinite(K.astype(np.float32))
    assert check_semidefinite(K).witness is None


def hidden_fault():
    """Of low rank to pivoted Cholesky, which looks only at the diagonal."""
    K = np.ones((400, 400))
    K[5, 9] = K[9, 5] = 1.001
    return K


@pytest.mark.parametrize(
    "K", [Sigmoid(1, 1)(points(300)), [[0, 1], [1, 0]], [[-1e-30]], hidden_fault()]
)
def test_a_failure_comes_with_a_witness(K):
    verdict = check_semidefinite(K)
    assert not verdict
    assert verdict.witness @ K @ verdict.witness == pytest.approx(verdict.value)
    assert verdict.value == pytest.approx(np.linalg.eigvalsh(K)[0])
    assert verdict.value < 0


def test_an_asymmetric_matrix_fails():
    verdict = check_semidefinite([[2, 1], [0, 2]])
    assert not verdict
    assert not verdict.symmetric


def test_bad_matrices_are_named():
    with pytest.raises(ValueError, match=r"K\[0, 1\] is NaN"):
        spectrum([[1, np.nan], [0, 1]])
    with pytest.raises(ValueError, match="square"):
        check_semidefinite(np.ones((2, 3)))
