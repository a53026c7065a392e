import inspect
import math
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from sklearn.metrics.pairwise import rbf_kernel

import regwidgets as rw
from regwidgets.engine.theme import contrast
from regwidgets.kernels import NAMED, RBF, Linear, Periodic, Polynomial, Sigmoid
from tests.viewers.driving import artist, axes, control, drag, use

RNG = np.random.default_rng(0)
POINTS = {d: RNG.normal(size=(12, d)) for d in (1, 2, 5)}


def rank_title(w):
    return artist(w.figure, "spectrum", "title").texts[0]


def shown_panels(w):
    return {ax.get_label() for ax in w.figure.axes if ax.get_visible()}


def test_the_first_view():
    w = rw.GramInspector()
    assert shown_panels(w) == {"data", "spectrum", "gram"}
    assert sum(control.place == "main" for control in w._offered) == 4
    assert w.gram == pytest.approx(rbf_kernel(w.X, gamma=0.5 / w.length_scale**2))


@pytest.mark.parametrize("name", NAMED)
@pytest.mark.parametrize("d", POINTS)
def test_the_picture_is_the_kernels_matrix(name, d):
    X = POINTS[d]
    w = rw.GramInspector(X, kernel=name, cell=(3, 8))
    K, figure = w.kernel((X - X.mean(0)) / X.std(0) if d > 1 else X), w.figure
    assert w.gram == pytest.approx(K)
    image = artist(figure, "gram", "gram")
    assert image.get_values() == pytest.approx(K)
    low, high = image.get_clim()
    assert low <= K.min() <= K.max() <= high * (1 + 1e-6)
    assert float(artist(figure, "gram", "gram scale").texts[0]) == pytest.approx(high)
    assert artist(figure, "gram", "cell").get_xydata()[:4].mean(axis=0) == pytest.approx((8, 3))

    values = np.linalg.eigvalsh(K)[::-1]
    values /= np.abs(values).max()
    assert artist(figure, "spectrum", "positive").get_ydata()[:2] == pytest.approx(
        values[values > 1e-12][:2]
    )
    negative = artist(figure, "spectrum", "negative").get_ydata()
    assert negative[negative > 1e-12] == pytest.approx(-values[values < -1e-12][::-1])


def as_python(text):
    for pattern, python in [
        (r"sin²(\([^()]*\))", r"sin\1**2"),
        *zip("−·×²³π", ("-", "*", "*", "**2", "**3", "pi"), strict=True),
        (r"2 sin", "2*sin"),
    ]:
        text = re.sub(pattern, python, text)
    return text


@pytest.mark.parametrize("name", [*NAMED, "rbf + linear", "rbf × periodic", 2 * RBF()], ids=str)
@pytest.mark.parametrize("d", [1, 2])
def test_each_step_of_the_worked_value_comes_to_the_cell(name, d):
    w = rw.GramInspector(POINTS[d], kernel=name, cell=(2, 6))
    steps = [s for s in w.readout.splitlines()[0].split(" = ")[1:] if not s.startswith("κ")]
    assert len(steps) > 1 or (name, d) == ("linear", 2)
    for step in set(steps) - {"φ·φ′"}:
        assert eval(as_python(step), vars(math).copy()) == pytest.approx(w.gram[2, 6], rel=0.03)


def test_points_that_round_alike_are_named_by_their_rows():
    w = rw.GramInspector([1e9, 1e9 + 1], kernel=RBF(1))
    assert w.readout.startswith("K[0, 1] = κ(x₀, x₁) = exp(−1² / (2·1²)) = 0.607")


def test_the_bump_passes_through_the_row():
    x = POINTS[1][:, 0]
    w = rw.GramInspector(x, kernel=RBF(0.5), cell=(4, 1))
    figure = w.figure
    grid, heights = artist(figure, "data", "bump").get_data()
    assert heights == pytest.approx(np.exp(-2 * (grid - x[4]) ** 2))
    assert artist(figure, "data", "stems").get_ydata()[1::3] == pytest.approx(w.gram[4])
    assert artist(figure, "data", "point i").get_xdata() == x[4]
    assert artist(figure, "data", "point j").get_xdata() == x[1]


def test_with_two_features_the_bump_peaks_at_its_point():
    X = POINTS[2] * (1, 1000) + (50, 0)
    image = artist(rw.GramInspector(X, cell=(5, 0)).figure, "data", "bump")
    values, (left, right, bottom, top) = image.get_values(), image.get_extent()
    down, across = (np.array(np.unravel_index(values.argmax(), values.shape)) + 0.5) / len(values)
    assert across == pytest.approx((X[5, 0] - left) / (right - left), abs=0.01)
    assert down == pytest.approx((top - X[5, 1]) / (top - bottom), abs=0.01)


def test_what_lam_does():
    w = rw.GramInspector(POINTS[1], kernel=Polynomial(3), lam=0.01)
    K = w.gram
    lifted = K + 0.12 * np.eye(12)
    assert "rank 4 of 12" in rank_title(w)
    condition, freedom = re.findall(r"(?:→|freedom) ([\d.]+\d)", w.readout)
    assert float(condition) == pytest.approx(np.linalg.cond(lifted), rel=0.05)
    assert float(freedom) == pytest.approx(np.trace(np.linalg.solve(lifted, K)), rel=0.01)
    expected = np.linalg.eigvalsh(lifted)[::-1] / np.linalg.norm(K, 2)
    assert artist(w.figure, "spectrum", "lifted").get_ydata() == pytest.approx(expected)
    w.lam = 0
    assert (w.lam, w.readout.endswith("condition number ∞.")) == (0, True)


def test_the_witness_shows_that_the_sigmoid_is_no_kernel():
    w = rw.GramInspector(POINTS[1], kernel=Sigmoid(2, -1))
    v = artist(w.figure, "witness", "witness").get_xdata()[1::3]
    assert v @ w.gram @ v < 0
    assert v / np.linalg.norm(v) == pytest.approx(w.verdict.witness)
    assert "Not positive semidefinite" in w.readout


@pytest.mark.parametrize(
    ("kernel", "combine"),
    [(RBF() + Linear(), np.sum), (RBF() * Periodic() * Linear() * RBF(3), np.prod)],
    ids=["sum", "product"],
)
def test_the_parts_make_the_whole(kernel, combine):
    figure = rw.GramInspector(POINTS[2], kernel=kernel, order="x").figure
    parts = []
    for k in range(min(len(kernel.parts), 3)):
        image, scale = (artist(figure, "parts", f"part {k}{end}") for end in ("", " scale"))
        assert np.abs(image.get_values()).max() <= image.get_clim()[1] == float(scale.texts[0])
        parts.append(image.get_values())
    assert combine(parts, axis=0) == pytest.approx(artist(figure, "gram", "gram").get_values())


def test_phi_stands_beside_its_product():
    figure = rw.GramInspector(POINTS[1], kernel=Polynomial(3), order="similarity").figure
    phi = artist(figure, "features", "features").get_values()
    assert float(artist(figure, "features", "features scale").texts[0]) == pytest.approx(
        np.abs(phi).max(), rel=0.1
    )
    assert phi @ phi.T == pytest.approx(artist(figure, "gram", "gram").get_values())
    assert artist(figure, "features", "feature names").texts == ["1", "√3·x", "√3·x²", "x³"]
    assert axes(figure, "features").bbox.intervaly == pytest.approx(
        axes(figure, "gram").bbox.intervaly, abs=1
    )


def test_a_huge_feature_map_is_counted_and_not_made():
    figure = rw.GramInspector(RNG.normal(size=(9, 40)), kernel=Polynomial(8)).figure
    assert not artist(figure, "features", "features").get_visible()
    assert f"{math.comb(48, 8):,}" in artist(figure, "features", "message").texts


@pytest.mark.parametrize("name", rw.GramInspector.PANELS)
def test_any_panel_can_stand_alone(name):
    assert shown_panels(rw.GramInspector(panels=[name])) == {name}


def test_order_changes_the_picture_and_not_the_rows():
    x = POINTS[1][:, 0]
    w = rw.GramInspector(x, order="x")
    assert artist(w.figure, "gram", "gram").get_values() == pytest.approx(w.kernel(np.sort(x)))
    assert w.gram == pytest.approx(w.kernel(x))
    drag(w, "cell", "gram", (11, 0))
    assert w.cell == (x.argmin(), x.argmax())


def test_similarity_puts_each_cluster_in_one_block():
    groups = np.arange(15) % 3
    K = np.equal.outer(groups, groups) + np.eye(15)
    shown = artist(rw.GramInspector(kernel=K, order="similarity").figure, "gram", "gram")
    assert (shown.get_values() == np.kron(np.eye(3), np.ones((5, 5))) + np.eye(15)).all()


@pytest.mark.parametrize("d", POINTS)
def test_a_dragged_point_changes_its_row_and_column(d):
    w = rw.GramInspector(POINTS[d], standardize=False)
    before = w.gram
    drag(w, "point", "data", (0.25, 0.1 * (d > 1)), index=7)
    assert w.cell == (7, 7)
    at = artist(w.figure, "data", "point i").get_xydata()[0]
    assert at == pytest.approx((0.25, 0.1 * (d > 1)))
    moved = np.arange(12) == 7
    assert (~np.isclose(w.gram, before, atol=1e-13) == moved ^ moved[:, None]).all()
    assert eval(w.code()).gram == pytest.approx(w.gram)
    w.reset()
    assert (w.gram == before).all()


def test_a_pinned_cell_stays_until_it_is_clicked_again():
    w = rw.GramInspector([0, 1, 3, 6, 10])
    drag(w, "pin", "gram", (3, 1))
    drag(w, "cell", "gram", (0, 0))
    drag(w, "row", "data", (10, 0))
    drag(w, "point", "data", (7, 0), index=1)
    assert (w.cell, w.X[:, 0].round(6).tolist()) == ((1, 3), [0, 1, 3, 7, 10])
    assert "click it again to let go" in w.readout
    assert artist(w.figure, "gram", "pin").get_visible()
    drag(w, "pin", "gram", (2, 1))
    assert (w.cell, w.pinned) == ((1, 2), True)
    drag(w, "pin", "gram", (2.3, 0.8))
    drag(w, "cell", "gram", (0, 4))
    assert (w.cell, "Pinned" in w.readout) == ((4, 0), False)
    assert not artist(w.figure, "gram", "pin").get_visible()
    drag(w, "pin", "gram", (2, 1))
    drag(w, "pin", "gram", (2.53, 0.47))  # on the pin's head, beyond the cell's corner
    assert not w.pinned


def test_a_pinned_cells_points_can_be_dragged_where_only_a_sample_is_drawn():
    for i in range(3):
        w = rw.GramInspector(np.linspace(0, 1, 1500), cell=(i, 700), pinned=True, panels=["data"])
        drag(w, "point", "data", (0.9, 0))
        assert w.X[i, 0] == pytest.approx(0.9)


def test_points_stand_out_from_every_colour_of_the_bump():
    figure = rw.GramInspector(POINTS[2]).figure
    dots, bump = artist(figure, "data", "points"), artist(figure, "data", "bump")
    inks = to_hex(dots.get_facecolor()[0]), to_hex(dots.get_edgecolor()[0])
    for shade in bump.get_cmap()(np.linspace(0, 1, 21)):
        assert max(contrast(ink, to_hex(shade)) for ink in inks) > 4


def test_a_rank_that_rounding_may_have_lowered_is_called_numerical():
    w = rw.GramInspector()
    assert "numerical rank 18 of 19" in rank_title(w)
    assert "condition number over 1e14" in w.readout
    assert "numerical rank 18 of 19" in rw.GramInspector(panels=["gram"]).readout
    crowd = rw.GramInspector(RNG.normal(size=(300, 2)))
    assert f"numerical rank {crowd.spectrum.rank} of 300" in rank_title(crowd) + crowd.readout
    assert rank_title(rw.GramInspector(kernel=Polynomial(3))).endswith(": rank 4 of 19")


@pytest.mark.parametrize(("n", "fewest"), [(4, 4), (19, 19), (200, 10)])
def test_the_witness_has_its_numbers(n, fewest):
    w = rw.GramInspector(np.linspace(-2, 3, n), kernel=Sigmoid(2, -1))
    numbers, v = artist(w.figure, "witness", "numbers"), w.verdict.witness
    rows = numbers.xy[:, 1].astype(int)
    assert len(rows) >= fewest
    assert np.abs(v).argmax() in rows
    assert [float(as_python(text)) for text in numbers.texts] == pytest.approx(v[rows], abs=0.005)


@pytest.mark.parametrize("name", [*NAMED, "rbf + linear", "rbf × periodic"])
def test_no_slider_or_drag_moves_lam_or_its_stops(name):
    w = rw.GramInspector(np.arange(1990, 2010), kernel=name)
    lam, stops = w.lam, control(w, "lam").stops
    for field in w.kernel.fields():
        for end in (0, -1):
            use(w, field, control(w, field).stops[end])
            assert (w.lam, control(w, "lam").stops) == (lam, stops)
            # The slider still runs from a λ that changes next to nothing to one that swamps K.
            assert 1e6 * stops[1] < np.abs(w.gram.diagonal()).mean() < 10 * stops[-1]
    drag(w, "point", "data", (2009, 0))
    assert w.lam == lam


def test_controls_that_would_do_nothing_are_not_offered():
    assert "standardize" not in [c.name for c in rw.GramInspector(kernel=np.eye(3))._offered]
    assert "order" not in [c.name for c in rw.GramInspector(panels=["spectrum"])._offered]


def test_the_signature_shows_the_data_and_the_options():
    names = inspect.signature(rw.GramInspector).parameters.keys()
    assert {"X", "data", "feature_names", "kernel", "cell", "lam", "order", "scale"} <= names
    assert "intercept" not in names


def test_the_users_own_function():
    w = rw.GramInspector([0, 1, 3], kernel=lambda x, z: abs(x - z), cell=(1, 2))
    assert w.gram.tolist() == [[0, 1, 3], [1, 0, 2], [3, 2, 0]]
    assert w.readout.startswith("K[1, 2] = κ(1, 3) = 2\nNot positive")
    assert "witness" in shown_panels(w)
    w.kernel = min
    assert w.verdict
    assert "witness" not in shown_panels(w)


def test_a_precomputed_matrix():
    K = np.array([[1.0, 2], [2, 1]])
    for w in (
        rw.GramInspector(kernel=K),
        rw.GramInspector(pd.DataFrame(K), kernel="precomputed"),
        rw.GramInspector([[0, 1], [5, 2]], kernel=K.tolist()),
    ):
        assert (w.gram == K).all()
        assert "vᵀKv = −1," in w.readout
        assert artist(w.figure, "gram", "numbers").texts == ["1", "2", "2", "1"]
        assert (eval(w.code()).gram == K).all()
    w.kernel = [[1, 0], [1, 1]]
    assert "not symmetric" in w.readout
    w.set_data(kernel=np.eye(5))
    assert "rank 5 of 5" in rank_title(w)


def test_a_precomputed_matrix_is_copied_and_single_precision_is_forgiven():
    K = RBF(3)(np.linspace(0, 1, 40)).astype(np.float32)
    w = rw.GramInspector(kernel=K)
    K[:] = 0
    assert w.gram[0, 0] == 1
    assert "Positive semidefinite" in w.readout
    assert not len(artist(w.figure, "spectrum", "negative").get_ydata())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cell": (0, 19)}, "rows run from 0 to 18"),
        ({"cell": (-1, 0)}, "two row numbers"),
        ({"cell": 3}, "two row numbers"),
        ({"kernel": np.eye(3)}, "data has 19 rows"),
        ({"kernel": np.ones((19, 2))}, "square"),
        ({"kernel": np.full((19, 19), np.nan)}, r"K\[0, 0\] is NaN"),
        ({"kernel": np.broadcast_to(1.0, (10**5, 10**5))}, "at most 2,500 rows"),
        ({"kernel": lambda x, z: math.inf}, "not finite"),
        ({"kernel": Polynomial(3, 1e99)}, "beyond 1e100"),
        ({"order": "similar"}, "Did you mean 'similarity'"),
    ],
)
def test_a_refused_value_changes_nothing(options, message):
    w = rw.GramInspector()
    before = w._values
    with pytest.raises(ValueError, match=message):
        w.set(**options)
    assert w._values is before


@pytest.mark.parametrize(
    "X",
    [[0, 0], [[3, 3, 3]] * 3, [1e9, 1e9 + 1, 1e9 + 1], [[1e-6, 0], [2e-6, 0], [5e-6, 0]]],
    ids=str,
)
def test_awkward_points_with_every_kernel(X):
    w = rw.GramInspector(X, order="similarity")
    for name in w._kernel_menu(w._params):
        w.kernel = name
        assert "nan" not in w.readout
        assert 0 <= w.spectrum.rank <= len(X)


def test_a_zero_matrix_is_explained():
    assert "K is zero" in rw.GramInspector([0, 0], kernel="linear").readout


def test_two_thousand_rows_and_no_more_than_the_limit():
    w = rw.GramInspector(np.linspace(0, 1, 2000), kernel=Polynomial(2), panels=["gram"])
    assert "rank 3 of 2,000" in w.readout
    with pytest.raises(ValueError, match="at most 2,500 rows"):
        rw.GramInspector(np.arange(2501))


@pytest.mark.parametrize("kernel", ["rbf", "linear", "polynomial", "periodic", "rbf + linear"])
@pytest.mark.parametrize("scale", [0, 1, 1e6])
def test_a_large_matrix_of_low_rank_has_the_eigenvalues_of_the_whole(kernel, scale):
    w = rw.GramInspector(scale * np.random.default_rng(0).normal(size=400), kernel=kernel)
    found, whole = w.spectrum, np.linalg.eigvalsh(w.gram)[::-1]
    assert found.rank < 80
    np.testing.assert_allclose(found.eigenvalues, whole, rtol=0, atol=found.tolerance)
