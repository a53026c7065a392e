import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from sklearn.gaussian_process.kernels import RBF as ProcessRBF
from sklearn.metrics.pairwise import rbf_kernel

from regwidgets.kernels import RBF, Function, Laplacian, Linear, as_kernel


def cosine(X, Z):
    return (X / norm(X, axis=1, keepdims=True)) @ (Z / norm(Z, axis=1, keepdims=True)).T


def in_place(x, z):
    x -= z
    return np.exp(-x @ x / 2)


@pytest.mark.parametrize(
    ("function", "same"),
    [
        (lambda x, z: x @ z, Linear()),
        (np.dot, Linear()),
        (lambda X, Z: X @ Z.T, Linear()),
        (lambda x, z: np.sum(x * z, axis=-1), Linear()),
        (lambda x, z: np.exp(-np.sum((x - z) ** 2) / 2), RBF(1)),
        (lambda X, Z: rbf_kernel(X, Z, gamma=0.5), RBF(1)),
        (ProcessRBF(1.0), RBF(1)),
        (in_place, RBF(1)),
        # On matrices this one runs and has the right shape, but divides by the wrong norms.
        (lambda x, z: x @ z.T / norm(x) / norm(z), cosine),
    ],
)
@pytest.mark.parametrize(("n", "m", "d"), [(2, 2, 2), (3, 3, 3), (2, 3, 1), (1, 1, 4), (9, 6, 2)])
def test_functions_of_points_and_of_matrices_are_read_rightly(function, same, n, m, d):
    X, Z = np.split(np.random.default_rng(0).normal(size=(n + m, d)), [n])
    assert_allclose(as_kernel(function)(X, Z), same(X, Z), atol=1e-12)
    assert_allclose(as_kernel(function)(X), same(X, X), atol=1e-12)


def test_formulas_for_two_numbers():
    x = np.array([1.0, 2.0, 4.0])
    assert_allclose(as_kernel(min)(x), np.minimum.outer(x, x))
    assert_allclose(as_kernel(lambda a, b: np.exp(-abs(a - b)))(x), Laplacian(1)(x))
    assert_allclose(as_kernel(lambda a, b: a == b)(x), np.eye(3))


def test_a_function_of_matrices_is_not_called_for_every_pair():
    calls = []
    as_kernel(lambda X, Z: calls.append(1) or X @ Z.T)(np.ones((100, 2)))
    assert len(calls) < 50


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x, z: x * z, "returned 2 numbers for one pair"),
        (lambda x: x, "must take two points"),
        (lambda x, z: None, "must take two points"),
        (lambda x, z: np.log(x @ z - 100), "not finite"),
        (lambda X, Z: rbf_kernel(X, Z, gamma=1 / len(X)), "depending on the other rows"),
    ],
)
def test_functions_that_are_no_kernels_are_refused(function, message):
    with pytest.raises(ValueError, match=message):
        as_kernel(function)(np.arange(8.0).reshape(4, 2))


def test_a_function_is_a_value_too():
    assert as_kernel(cosine) == Function(cosine) != Function(in_place)
    assert len({Function(cosine) + RBF(1), Function(cosine) + RBF(1)}) == 1
    assert repr(Function(cosine) * RBF(1)) == "Function(cosine) * RBF(length_scale=1.0)"
