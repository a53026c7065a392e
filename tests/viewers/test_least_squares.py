from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import regwidgets as rw
from regwidgets import solvers
from tests.viewers.driving import artist, axes, control, drag, drawn, run, use
from tests.viewers.everyone import assert_sound, make, on_screen

CARS, STACKLOSS = rw.datasets.cars(), rw.datasets.stackloss()
TWO = STACKLOSS.select(*STACKLOSS.feature_names[:2])
LOSSES = ["squared", "absolute", "huber", "epsilon_insensitive"]


def test_it_starts_flat_with_the_answer_hidden():
    w = rw.LeastSquares()
    assert w.guess == (CARS.y.mean(), 0)
    assert w.guess_loss == pytest.approx(CARS.y.var())
    assert "best" not in w.readout
    w.reveal = True
    assert "best line: ŷ = −17.58 + 3.93 speed   mean loss 227.1" in w.readout


def test_each_square_is_square_on_screen_and_as_tall_as_its_residual():
    w = rw.LeastSquares(guess=(-5, 3), all_squares=True)
    squares = artist(w.figure, "data", "squares")
    corners = np.array([path.vertices[:4] for path in squares.get_paths()])
    assert_allclose(corners[:, 0, 1], -5 + 3 * w.X[:, 0])
    assert_allclose(corners[:, 1], np.column_stack([w.X, w.y]))
    pixels = squares.axes.transData.transform(corners.reshape(-1, 2)).reshape(-1, 4, 2)
    assert_allclose(*np.ptp(pixels, axis=1).T, atol=1e-6)


def test_the_compared_lines_are_the_solvers():
    w = rw.LeastSquares(compare=True, delta=4, epsilon=9)
    data, figure = (w.X, w.y), w.figure
    fits = [solvers.least_squares(*data), solvers.least_absolute(*data)]
    fits += [solvers.huber(*data, 4), solvers.epsilon_insensitive(*data, 9)]
    for name, fit in zip(LOSSES, fits, strict=True):
        x, y = drawn(figure, "data", name).T
        assert_allclose(y, fit.predict(x))
        assert_allclose(w.fits[name].coef, fit.coef)


def test_a_dragged_outlier_takes_only_the_squared_fit_along():
    w = rw.LeastSquares(compare=True)
    before = w.fits
    drag(w, "point", "data", (4, 130), index=48)
    falls = {name: before[name].coef[0] - fit.coef[0] for name, fit in w.fits.items()}
    assert falls.pop("squared") > 3 * max(falls.values()) > 0


def test_the_small_panels_show_the_loss_of_the_guess():
    w = rw.LeastSquares(loss="huber", delta=6, guess=(0, 2.5))
    figure, r = w.figure, w.y - 2.5 * w.X[:, 0]
    top = float(artist(figure, "loss", "loss_scale").texts[1])
    assert_allclose(drawn(figure, "loss", "losses").T, [r, rw.losses.huber(r, 6) / top])
    slopes, heights = drawn(figure, "bowl", "bowl_curve").T
    turned = r - np.outer(slopes - 2.5, w.X - w.X.mean())
    scale = w.guess_loss / drawn(figure, "bowl", "bowl_cursor")[0, 1]
    assert_allclose(heights * scale, rw.losses.huber(turned, 6).mean(axis=1))


def test_the_sliders_and_the_guess_follow_each_other():
    w = rw.LeastSquares(slope=2)
    assert_allclose(w.guess, (CARS.y.mean() - 2 * 15.4, 2))
    w.height = 50
    assert_allclose(w.guess, (50 - 2 * 15.4, 2))
    w.guess = (1, 3)
    assert_allclose((w.height, w.slope), (1 + 3 * 15.4, 3))
    w.intercept = False
    assert (w.guess, w.height) == ((3,), None)
    use(w, "snap", None)
    assert w.guess_loss == pytest.approx(w.best_loss)


def test_a_handle_turns_the_line_about_the_other():
    w = rw.LeastSquares()
    left, right = drawn(w.figure, "data", "handles")
    drag(w, "guess", "data", (right[0], 90), index=1)
    assert_allclose(np.polyval(w.guess[::-1], [left[0], right[0]]), [left[1], 90])


def test_on_the_plane_each_stick_is_its_residual():
    w = rw.LeastSquares(TWO, slope=0.5, slope_2=1)
    r = w.y - w.guess[0] - w.X @ (0.5, 1)
    for turn in ((0, 0), (150, -60)):
        drag(w, "turn", "data", (0, 0), by=turn)
        figure = w.figure
        tops, feet = drawn(figure, "data", "residuals").reshape(-1, 2, 2).transpose(1, 0, 2)
        assert_allclose((tops - feet)[:, 1], r * (tops - feet)[0, 1] / r[0])
        assert_allclose(drawn(figure, "data", "points_above"), tops[r >= 0])
    assert (w.azimuth, w.elevation) == (105, 50)
    drag(w, "point", "data", feet[3], index=3)
    assert w.y[3] == pytest.approx(TWO.y[3] - r[3])


def test_many_columns_show_y_against_the_prediction():
    w = rw.LeastSquares(STACKLOSS, reveal=True, column="water_temp", slope=1)
    figure = w.figure
    assert w.guess[2] == 1
    assert_allclose(drawn(figure, "data", "points").T, [w.guess[0] + w.X @ w.guess[1:], w.y])
    assert_allclose(drawn(figure, "data", "best_points")[:, 0], w.fit.predict(w.X))
    assert_allclose(drawn(figure, "weights", "squared_weights")[:, 0], w.fit.coef * w.X.std(axis=0))


@pytest.mark.parametrize(
    ("data", "options", "sentence"),
    [
        ((), {"loss": "epsilon_insensitive", "epsilon": 100}, "The tube holds every point"),
        ((), {"loss": "huber", "delta": 100}, "that of least squares"),
        (([7, 7, 7], [1, 2, 6]), {}, "leave some weights open"),
        (([1, 2, 3], [5, 5, 5]), {}, "passes through every point"),
    ],
)
def test_degenerate_states_are_explained(data, options, sentence):
    assert sentence in rw.LeastSquares(*data, reveal=True, **options).readout


@pytest.mark.parametrize("scale", [1e-6, 1e9])
def test_defaults_follow_the_datas_scale(scale):
    usual, w = rw.LeastSquares(), rw.LeastSquares(CARS.X, CARS.y * scale)
    assert_allclose([w.delta, w.epsilon], [usual.delta * scale, usual.epsilon * scale])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"guess": (1, 2, 3)}, "guess must hold b and then 1 weight"),
        ({"slope_2": 1}, "slope_2 needs two columns"),
        ({"column": "sped"}, "Did you mean 'speed'"),
        ({"intercept": False, "height": 1}, "height needs an intercept"),
    ],
)
def test_a_refused_value_changes_nothing(change, message):
    w = rw.LeastSquares()
    with pytest.raises(ValueError, match=message):
        w.set(**change)
    assert w.code() == "rw.LeastSquares()"


@pytest.mark.parametrize("loss", LOSSES)
def test_the_generated_code_gives_the_same_fit_on_badly_scaled_columns(loss):
    w = rw.LeastSquares(rw.datasets.longley(), loss=loss, slope=0.3, reveal=True)
    assert run(f"w = {w.code()}")["w"].readout == w.readout
    assert_allclose(run(w.sklearn_code())["model"].predict(w.X), w.fit.predict(w.X), rtol=1e-6)


def test_with_no_intercept_the_first_guess_is_in_view():
    figure = rw.LeastSquares([1, 2, 3], [20, 22, 23], intercept=False).figure
    low, high = artist(figure, "data", "guess").axes.get_ylim()
    assert low < drawn(figure, "data", "handles")[0, 1] == 0 < high


def test_several_columns_are_standardised_by_default_and_the_fit_is_the_same():
    w, raw = (rw.LeastSquares(rw.datasets.stackloss(), standardize=s) for s in (None, False))
    assert w.standardize
    assert not rw.LeastSquares().standardize
    np.testing.assert_allclose(w.fit.coef, raw.fit.coef)


def boxes(w, gid):
    squares = artist(on_screen(w), "data", gid)
    return [path.get_extents(squares.axes.transData) for path in squares.get_paths()]


@pytest.mark.parametrize("data", [(), (-CARS.X, CARS.y), (rw.datasets.engel(),)])
@pytest.mark.parametrize("projector", [False, True])
def test_the_first_squares_stand_apart(data, projector):
    w = rw.LeastSquares(*data, projector=projector)
    squares = [box.padded(-0.01) for box in boxes(w, "squares")]
    assert 3 <= len(squares) <= 7
    assert not any(a.overlaps(b) for a, b in combinations(squares, 2))
    assert f"{len(squares)} squares drawn; the mean counts all {len(w.y)} rows" in w._status["note"]


def test_the_squares_stay_with_their_points():
    def points(slope):
        squares = artist(rw.LeastSquares(slope=slope).figure, "data", "squares")
        return [path.vertices[1] for path in squares.get_paths()]

    assert_allclose(points(-5), points(4))


def test_the_mean_square_has_the_mean_area_of_all_the_squares():
    w = rw.LeastSquares(slope=2, all_squares=True)
    areas = [box.width * box.height for box in boxes(w, "squares")]
    w.all_squares = False
    (mean,) = boxes(w, "mean_square")
    assert len(areas) == 50
    assert_allclose(mean.size, np.sqrt(np.mean(areas)))
    assert artist(on_screen(w), "data", "mean_area").texts == [f"mean area {w.guess_loss:.1f}"]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    "data",
    [(), (CARS.X + 2000, CARS.y), (CARS.X, np.exp(CARS.y / 10))],
    ids=["cars", "years", "skew"],
)
def test_the_dot_and_the_line_stay_in_view_at_the_sliders_ends(data, intercept):
    w = rw.LeastSquares(*data, intercept=intercept)
    ends = [np.take(control(w, n).stops, [0, -1]) for n in ["slope", "height"][: 1 + intercept]]
    for loss, *values in product(LOSSES, *ends):
        w.set(loss=loss, **dict(zip(["slope", "height"], values, strict=False)))
        figure = on_screen(w)
        assert axes(figure, "bowl").viewLim.contains(*drawn(figure, "bowl", "bowl_cursor")[0])
        low, high = axes(figure, "data").get_ylim()
        assert low < np.polyval(w.guess[::-1] if intercept else [w.slope, 0], w.X.mean()) < high


def test_points_that_a_guess_sends_out_of_the_panel_leave_arrowheads():
    w = rw.LeastSquares(STACKLOSS, slope=20)
    figure, fitted = w.figure, w.guess[0] + w.X @ w.guess[1:]
    left, right = axes(figure, "data").get_xlim()
    for gid, edge, beyond in (("left", left, fitted < left), ("right", right, fitted > right)):
        assert beyond.any()
        assert_allclose(drawn(figure, "data", f"beyond_{gid}"), [(edge, y) for y in w.y[beyond]])


def test_a_slope_beyond_the_slider_is_an_arrowhead_at_the_bowls_edge():
    dot = artist(rw.LeastSquares(slope=50).figure, "bowl", "bowl_cursor")
    assert dot.get_marker() == ">"
    assert dot.axes.viewLim.contains(*dot.get_xydata()[0])


@pytest.mark.parametrize(
    ("options", "offered"),
    [
        ({}, "slope height loss reveal compare all_squares residual_plot intercept snap"),
        ({"loss": "huber"}, "slope height delta loss reveal compare residual_plot intercept snap"),
        ({"compare": True}, "delta epsilon loss compare residual_plot intercept"),
        ({"X": TWO, "panels": ["bowl"]}, "slope slope_2 height loss reveal compare intercept snap"),
    ],
)
def test_only_controls_that_act_are_offered(options, offered):
    assert [control.name for control in rw.LeastSquares(**options)._offered] == offered.split()


def test_an_indicator_is_bracketed_in_the_equation():
    assert " + 0 [tree = oak]" in make("LeastSquares", "categories", column="tree = oak").readout


@pytest.mark.parametrize("name", ["slope", "height", "delta", "epsilon", "guess"])
def test_a_huge_value_is_refused_and_others_are_drawn(name):
    w = rw.LeastSquares(
        reveal=True, loss={"delta": "huber", "epsilon": LOSSES[3]}.get(name, "squared")
    )
    with pytest.raises(ValueError, match=name):
        w.set(**{name: (0, 1e300) if name == "guess" else 1e300})
    for value in (1e-320, 1e-300, 1e15):
        w.set(**{name: (0, value) if name == "guess" else value})
        assert_sound(w)
