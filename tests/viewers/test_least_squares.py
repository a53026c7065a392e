import numpy as np
import pytest
from numpy.testing import assert_allclose

import regwidgets as rw
from regwidgets import solvers
from tests.viewers.driving import artist, drag, drawn, run, use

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
    w = rw.LeastSquares(guess=(-5, 3))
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
