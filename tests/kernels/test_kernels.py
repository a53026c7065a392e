import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process.kernels import ExpSineSquared
from sklearn.metrics import pairwise

from regwidgets import kernels
from regwidgets.kernels import RBF, Laplacian, Linear, Periodic, Polynomial, Sigmoid, as_kernel

X, Z = np.split(np.random.default_rng(0).normal(size=(12, 3)), [7])
COMPOSITES = [
    RBF(2) + Linear(),
    2 * RBF(1) + Polynomial(2) * (Periodic(3) * (Linear() + RBF(2))),
    Linear() + (RBF(1) + RBF(2)),
    3 * (2 * Laplacian(1)),
    Linear() * (0.5 * Sigmoid(2, -1)),
    np.float64(2) * (Linear() + RBF(np.float32(0.5))),
]


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (Linear(), pairwise.linear_kernel(X, Z)),
        (Polynomial(4, 2), pairwise.polynomial_kernel(X, Z, degree=4, gamma=1, coef0=2)),
        (RBF(2), pairwise.rbf_kernel(X, Z, gamma=1 / 8)),
        (Laplacian(2), pairwise.laplacian_kernel(X, Z, gamma=1 / 2)),
        (Sigmoid(0.3, -1), pairwise.sigmoid_kernel(X, Z, gamma=0.3, coef0=-1)),
        (
            Periodic(1.7, 0.8),
            np.prod([ExpSineSquared(0.8, 1.7)(X[:, [j]], Z[:, [j]]) for j in range(3)], axis=0),
        ),
    ],
)
def test_values_match_scikit_learn(kernel, expected):
    assert_allclose(kernel(X, Z), expected, rtol=1e-12)
    assert_allclose(kernel.diagonal(X), kernel(X).diagonal())


@pytest.mark.parametrize("d", [1, 3])
def test_a_large_gram_matrix_equals_the_cross_matrix(d):
    points = np.random.default_rng(1).normal(size=(333, d))
    kernel = RBF(1) + Polynomial(2) * Laplacian(2)
    assert_allclose(kernel(points), kernel(points, points), rtol=1e-12, atol=1e-13)
    assert_allclose(kernel.diagonal(points), kernel(points).diagonal())


@pytest.mark.parametrize("kernel", [RBF(1), Laplacian(1), Periodic(8, 1)])
@pytest.mark.parametrize("d", [1, 2])
def test_a_large_offset_costs_no_digits(kernel, d):
    points = np.array([[0.0] * d, [1.0] * d])
    assert_allclose(kernel(points + 1e9), kernel(points), rtol=1e-14)
    assert RBF(1)([1e9, 1e9 + 1])[0, 1] == pytest.approx(np.exp(-0.5), rel=1e-15)


def test_small_integer_types_do_not_wrap():
    assert Linear()(np.array([200], dtype=np.uint8))[0, 0] == 40000
    assert Laplacian(1)(np.array([1, 3], dtype=np.uint8))[0, 1] == pytest.approx(np.exp(-2))


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_extreme_length_scales_give_the_limit(scale):
    expected = np.eye(2) if scale < 1 else np.ones((2, 2))
    for kernel in (RBF(scale), Laplacian(scale), Periodic(3, scale)):
        assert_allclose(kernel([0, 1]), expected)


def test_sums_products_and_multiples():
    a, b = RBF(1), Polynomial(2)
    assert_allclose((2 * a + a * b * 3)(X, Z), 2 * a(X, Z) + 3 * a(X, Z) * b(X, Z))
    assert (a + b + a * b).parts == (a, b, a * b)
    assert (a * (a + b)).parts == (a, a + b)
    assert (2 * a + b).leaves() == (a, b)
    assert a.parts == ()
    assert not (a + Sigmoid()).always_semidefinite
    assert ((a + Linear()) * b).formula == "(exp(−‖x − x′‖² / (2·1²)) + x·x′) · (1 + x·x′)²"


@pytest.mark.parametrize("kernel", [*(make() for make in kernels.NAMED.values()), *COMPOSITES])
def test_kernels_are_values_that_their_repr_rebuilds(kernel):
    again = eval(repr(kernel), vars(kernels))
    assert again == kernel
    assert hash(again) == hash(kernel)
    assert kernel.replace(**kernel.fields()) == kernel


def test_kernels_are_frozen_and_differ_by_kind():
    with pytest.raises(dataclasses.FrozenInstanceError):
        RBF(1).length_scale = 2
    assert RBF(1) != Laplacian(1)
    assert RBF(1) + Linear() != RBF(1) * Linear()


def test_repeated_fields_are_numbered_and_replaced_apart():
    rbf = RBF(1)
    kernel = 2 * rbf + Periodic(3, 4) * rbf
    expected = {"length_scale": 1, "weight": 2, "period": 3, "length_scale_2": 4}
    assert kernel.fields() == expected | {"length_scale_3": 1}
    assert kernel.replace(length_scale_3=9, weight=5) == 5 * rbf + Periodic(3, 4) * RBF(9)
    with pytest.raises(ValueError, match="Did you mean 'period'"):
        kernel.replace(periode=1)


@pytest.mark.parametrize(
    "kernel",
    [Linear(), Polynomial(3, 2), Polynomial(2, 0), (Polynomial(2) + 3 * Linear()) * Linear()],
)
def test_feature_maps_give_the_kernel(kernel):
    assert_allclose(kernel.features(X) @ kernel.features(Z).T, kernel(X, Z), rtol=1e-11)
    assert kernel.features(X).shape[1] == kernel.n_features(3) == len(kernel.feature_names("abc"))


def test_the_cubic_feature_map():
    assert_allclose(Polynomial(3, 1).features([2]), [[1, 2 * 3**0.5, 4 * 3**0.5, 8]])
    assert Polynomial(3, 1).feature_names() == ["1", "√3·x", "√3·x²", "x³"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: RBF(0), "length_scale must be more than 0"),
        (lambda: Periodic(np.nan), "period must be finite"),
        (lambda: Polynomial(2.5), "degree must be a whole number"),
        (lambda: Polynomial(2, -1), "c must be 0 or more"),
        (lambda: -1 * RBF(1), "weight must be more than 0"),
        (lambda: RBF("1"), "must be a number"),
        (lambda: RBF(1) - Linear(), "need not be a kernel"),
        (lambda: RBF(1)(X, Z[:, :2]), "X has 3 features but Z has 2"),
        (lambda: RBF(1)([[1, np.nan]]), r"X\[0, 1\] is NaN"),
        (lambda: Polynomial(50)([1e9]), "not finite"),
        (lambda: (RBF(1) + Linear()).features(X), "no finite feature map"),
        (lambda: Polynomial(10).features(np.ones((2, 100))), "too many"),
        (lambda: as_kernel("rbff"), "Did you mean 'rbf'"),
        (lambda: as_kernel(RBF), r"Call it: RBF\("),
        (lambda: as_kernel(3), "kernel must be a kernel"),
    ],
)
def test_errors_name_the_cause(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_names():
    assert as_kernel("RBF") == RBF(1)
    assert as_kernel("polynomial") == Polynomial(3, 1)


@pytest.mark.parametrize("first", ["kernels", "solvers.kernel.problem"])
def test_kernels_and_solvers_import_in_either_order(first):
    subprocess.run([sys.executable, "-c", f"import regwidgets.{first}"], check=True)
