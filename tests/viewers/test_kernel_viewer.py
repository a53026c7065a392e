"""The kernel and its fields as parameters, and what both kernel fit viewers promise."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose

import regwidgets as rw
from regwidgets.engine import Slider
from regwidgets.kernels import RBF, Laplacian, Linear, Periodic, Polynomial, Sigmoid
from tests.viewers.driving import axes, control, drawn, pointer, use, wave
from tests.viewers.everyone import assert_sound

X, Y = wave()
STACKLOSS = rw.datasets.stackloss()
both = pytest.mark.parametrize("viewer", [rw.SVRTube, rw.KernelRegression])


def cauchy(x, z):
    return 1 / (1 + np.sum((x - z) ** 2))


def test_fields_and_kernel_follow_each_other():
    w = rw.KernelRegression(X, Y, kernel=RBF(1.0) + 2 * RBF(3.0))
    assert (w.length_scale, w.length_scale_2, w.weight, w.degree) == (1, 3, 2, None)
    seen = []
    w.observe(lambda change: seen.append(change.new), "kernel")
    use(w, "length_scale_2", 5.0)
    assert seen == [RBF(1.0) + 2 * RBF(5.0)]
    w.length_scale_2 = None
    assert w.length_scale_2 == 3
    w.kernel = Polynomial(2, 4.0)
    assert (w.degree, w.c, w.length_scale) == (2, 4, None)
    assert [c.name for c in w._offered[:4]] == ["lam", "kernel", "degree", "c"]


def test_a_field_may_come_with_a_name():
    assert rw.SVRTube(kernel="polynomial", degree=2, c=1).kernel == Polynomial(2, 1.0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kernel": "rfb"}, "Did you mean 'rbf'"),
        ({"kernel": RBF}, "Call it"),
        ({"kernel": 3}, "kernel must be"),
        ({"degree": 2}, "has no field 'degree'"),
        ({"length_scale": 0}, "above 0"),
        ({"kernel": "polynomial", "c": -1}, "c must be"),
        ({"kernel": Sigmoid(0.05, -1.0)}, "semidefinite"),
        ({"lit": 60}, "from 0 to 59"),
        ({"epsilon": 1e300}, "epsilon must lie between"),
        ({"epsilon": 1e-300}, "epsilon must lie between"),
        ({"lam": 1e100}, "C must lie between"),
        ({"ridge_lam": 1e300}, "ridge_lam must lie between"),
        ({"length_scale": 1e-310}, "length_scale must lie between"),
        ({"kernel": Polynomial(9), "C": 1e9}, "Rescale x"),
    ],
)
def test_a_refused_value_changes_nothing(change, message):
    w = rw.SVRTube(X, Y)
    before = w._values
    with pytest.raises(ValueError, match=message):
        w.set(**change)
    assert w._values is before


def test_a_named_kernel_follows_the_data_and_a_tuned_one_stays():
    w = rw.KernelRegression(X, Y, kernel="laplacian")
    first = w.length_scale
    w.set_data(1000 * X, Y)
    assert (type(w.kernel), w.length_scale) == (Laplacian, pytest.approx(1000 * first))
    w.length_scale = 7
    w.set_data(X, Y)
    assert w.kernel == Laplacian(7.0)


def test_the_menu_keeps_the_users_own_kernel():
    w = rw.KernelRegression(X, Y, kernel=cauchy)
    own = w.kernel
    use(w, "kernel", "linear")
    assert w.kernel == Linear()
    use(w, "kernel", "your kernel")
    assert w.kernel == own
    assert "sigmoid" not in control(w, "kernel").options


def test_a_slider_keeps_its_range_while_it_moves():
    w = rw.SVRTube(X, Y, kernel=RBF(1e4))
    stops, C = control(w, "length_scale").stops, w.C
    use(w, "length_scale", stops[0])
    assert (stops[-1], control(w, "length_scale").stops, w.C) == (1e4, stops, C)


def test_only_a_control_lets_go_of_a_penalty_that_no_longer_suits():
    w = rw.SVRTube(C=1000)
    use(w, "kernel", "laplacian")
    assert w.C == 1000
    w.C = 1e-2
    use(w, "kernel", "linear")
    assert w.C == 1e-2
    use(w, "kernel", "rbf")
    assert w.C == rw.SVRTube().C
    w.set(kernel="rbf", C=1000)
    w.kernel = Polynomial(2, 1.0)
    assert w.C == 1000


@both
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-5, 1e-6), (1e6, 1e9)])
def test_defaults_give_the_same_picture_in_any_units(viewer, x_unit, y_unit):
    plain, scaled = viewer(X, Y), viewer(x_unit * X, y_unit * Y)
    assert_allclose(scaled.fit.fitted / y_unit, plain.fit.fitted, atol=1e-6)


@both
@pytest.mark.parametrize(
    "data",
    [(), (STACKLOSS,), (X + 2000, Y), (X + 1e9, 1e3 * Y + 1e9), ([0, 0], [0, 0]), ([0, 1], [5, 5])],
    ids=["default", "columns", "years", "offsets", "zeros", "constant"],
)
def test_no_slider_reaches_a_refusal(viewer, data):
    w = viewer(*data)
    penalty = "C" if viewer is rw.SVRTube else "lam"
    for kernel in control(w, "kernel").options.values():
        for end in (0, -1):
            use(w, "kernel", kernel)
            use(w, penalty, control(w, penalty).stops[end])
            for slider in [c for c in w._offered if isinstance(c, Slider)]:
                for value in (slider.stops[0], slider.stops[-1]):
                    frame = w._server.frame(slider.name, value, w._look, strict=True)
                    assert "nan" not in str(frame.content["readout"])


@both
@pytest.mark.parametrize("intercept", [True, False])
def test_the_flattest_line_stays_in_view(viewer, intercept):
    w = viewer(X + 2000, Y + 50, kernel="linear", intercept=intercept)
    name, end = ("C", 0) if viewer is rw.SVRTube else ("lam", -1)
    use(w, name, control(w, name).stops[end])
    low, high = axes(w.figure, "fit").get_ylim()
    assert low < w.fit.fitted.min() <= w.fit.fitted.max() < high


@both
@pytest.mark.parametrize("set_by_hand", [False, True])
def test_the_degree_leaves_the_penalty_alone(viewer, set_by_hand):
    w = viewer(rw.datasets.cars(), kernel="polynomial")
    if set_by_hand:
        w.lam *= 2
    lam, first = w.lam, w.fit.fitted
    assert list(control(w, "degree").stops) == list(range(1, 9))
    for degree in (8, 1, 3):
        use(w, "degree", degree)
        assert w.lam == lam
        assert w.fit.mse(w.X, w.y) < 240  # the least-squares line has 227
    assert_allclose(w.fit.fitted, first, atol=1e-6)


def test_a_named_polynomial_stays_standardised_on_new_data():
    w = rw.KernelRegression(X, Y, kernel="polynomial", degree=2)
    for _ in range(2):
        w.set_data(X + 2000, Y)
        assert (w.kernel, w.standardize) == (Polynomial(2, 1.0), True)
    assert not rw.KernelRegression(X, Y, kernel="polynomial", c=1).standardize


@both
@pytest.mark.parametrize("name", ["epsilon", "lam", "length_scale"])
@pytest.mark.parametrize("value", [1e-100, 1e-30, 1e30, 1e100])
def test_an_extreme_value_is_drawn_or_refused(viewer, name, value):
    w = viewer()
    before = w._values
    try:
        w.set(**{name: value})
    except ValueError:
        assert w._values is before
    assert_sound(w)


def ordinary_tables():
    rng = np.random.default_rng(3)
    x, noise, wide = rng.uniform(0, 1, 240), rng.normal(size=240), rng.normal(size=(240, 8))
    skewed = np.exp(rng.normal(size=240))
    return {
        "nearly exact": (58 + 14 * x, 115 + 40 * x + 8 * x**2 + 0.2 * noise),
        "ties and much noise": (64 + np.round(9 * x), 65 + 6 * x + 2 * noise),
        "years": (1950 + 60 * x, 1e6 + 1e4 * x + 500 * noise),
        "skew": (skewed, 100 + 3 * skewed + noise),
        "wide": (wide, 50 + wide @ np.arange(8) + noise),
    }


@both
@pytest.mark.parametrize("table", ordinary_tables())
def test_the_default_fit_is_about_as_good_as_a_line_on_new_rows(viewer, table):
    x, y = ordinary_tables()[table]
    line = rw.solvers.least_squares(x[::2], y[::2]).mse(x[1::2], y[1::2])
    assert viewer(x[::2], y[::2]).fit.mse(x[1::2], y[1::2]) < 1.15 * line + 0.02 * y.var()


@both
def test_the_default_fit_follows_fine_detail(viewer):
    x, y = wave(200)
    assert viewer(x, y).fit.mse(x, np.sin(x)) < 0.005


@both
@pytest.mark.parametrize("kernel", ["rbf", "linear", "polynomial"])
@pytest.mark.parametrize("offset", [2000, 1e9])
def test_scikit_learn_agrees_far_from_zero(viewer, kernel, offset):
    w = viewer(X + offset, Y + X, kernel=kernel)
    exec(w.sklearn_code(), script := {})
    assert_allclose(script["model"].predict(w.X), w.fit.fitted, atol=2e-3 * w.y.std())


@pytest.mark.parametrize(
    ("viewer", "options", "message"),
    [
        (rw.SVRTube, {"kernel": "linear", "C": 1e5}, "Lower C"),
        (rw.KernelRegression, {"kernel": Polynomial(8), "lam": 1}, "Raise lam"),
        (rw.KernelRegression, {"lam": 0, "length_scale": 1}, "Raise lam"),
        (rw.KernelRegression, {"kernel": lambda x, z: x @ z}, "with def"),
    ],
)
def test_a_script_that_would_not_agree_is_refused(viewer, options, message):
    w = viewer(**options)
    with pytest.raises(ValueError, match=message):
        w.sklearn_code()


@both
def test_the_signature_lists_the_kernels_numbers(viewer):
    for name in ("lam", "kernel", "length_scale", "degree"):
        assert name in inspect.signature(viewer).parameters
        assert f"\n{name} : " in viewer.__doc__


KERNELS = [
    "rbf",
    "linear",
    Polynomial(2, 0.5),
    "laplacian",
    Periodic(6.0, 1.5),
    2 * RBF(2.0) * Periodic(6.0, 1.0) + Linear() + 0.01 * Polynomial(2, 2.0),
    cauchy,
]


@pytest.mark.parametrize(
    ("viewer", "options", "tolerance"),
    [
        (rw.SVRTube, {"C": 0.5}, 2e-3),  # libsvm holds the kernel in single precision
        (rw.KernelRegression, {"intercept": False}, 1e-6),
        (rw.KernelRegression, {}, 1e-6),
    ],
)
@pytest.mark.parametrize(
    ("kernel", "data"),
    [*((kernel, wave(20)) for kernel in KERNELS), *((k, (STACKLOSS,)) for k in KERNELS[2:5])],
)
def test_generated_code_gives_the_same_fit(viewer, options, tolerance, kernel, data):
    w = viewer(*data, kernel=kernel, **options)
    names = {"cauchy": cauchy, "X": w.X, "y": w.y}
    new = w.X + 0.3
    expected, spread = w.fit.predict(new), w.y.std()
    exec(w.sklearn_code(), script := {"cauchy": cauchy})
    assert_allclose(script["model"].predict(new), expected, atol=tolerance * spread)
    again = eval(w.code(), names | {"rw": rw})
    assert_allclose(again.fit.predict(new), expected, atol=1e-8 * spread)


@both
def test_code_rebuilds_edited_data_and_a_tuned_kernel(viewer):
    w = viewer(kernel="polynomial")
    use(w, "degree", 2)
    use(w, "point", pointer(w, 10, w.y.mean(), index=2))
    assert_allclose(eval(w.code(), {"rw": rw}).fit.fitted, w.fit.fitted, rtol=1e-8)


@both
def test_points_are_dragged_added_removed_and_restored(viewer):
    w = viewer([0, 1, 2, 3], [0, 1, 0, 1])
    use(w, "point", pointer(w, 0.5, 0.25, index=1))
    use(w, "add_or_remove", pointer(w, 1.5, 0.75))
    use(w, "add_or_remove", pointer(w, 3, 1))
    assert_allclose(np.c_[w.X, w.y], [(0, 0), (0.5, 0.25), (2, 0), (1.5, 0.75)], atol=1e-3)
    assert_allclose(w.fit.fitted + w.fit.residuals, w.y, atol=1e-12)
    w.reset()
    assert w.y.tolist() == [0, 1, 0, 1]


@both
def test_with_several_features_a_drag_changes_only_y(viewer):
    w = viewer(STACKLOSS)
    use(w, "point", pointer(w, 30, 20, index=0))
    assert w.y[0] == pytest.approx(20)
    assert np.array_equal(w.X, STACKLOSS.X)
    use(w, "remove", pointer(w, w.fit.fitted[0], 20))
    assert np.array_equal(w.X, STACKLOSS.X[1:])


@both
def test_pointing_lights_a_row_in_both_panels(viewer):
    w = viewer([0, 1, 2, 3], [0, 1, 0, 1])
    use(w, "lit", pointer(w, 2, 0))
    figure = w.figure
    assert drawn(figure, "fit", "lit").tolist() == [[2, 0]]
    assert drawn(figure, "dual", "lit")[0, 0] == 2
    assert "Row 2" in w.readout
    use(w, "add_or_remove", pointer(w, 2, 0))
    assert w.lit is None


@both
def test_5000_rows_are_all_fitted_and_more_are_refused(viewer):
    x, y = wave(5001)
    with pytest.raises(ValueError, match="at most 5,000 rows"):
        viewer(x, y)
    w = viewer(x[1:], y[1:])
    assert len(w.fit.dual_coef) == 5000
    assert w.fit.gap < 1e-8
    assert "all 5,000 points are fitted" in w._status["note"]
