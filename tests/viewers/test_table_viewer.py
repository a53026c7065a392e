import pickle

import numpy as np
import pandas as pd
import pytest

import regwidgets as rw
from regwidgets import engine as e
from regwidgets.data import Limits
from regwidgets.kernels import RBF, Function, Linear
from regwidgets.plotting import scatter
from regwidgets.solvers import ridge
from regwidgets.viewers.code.sklearn_script import Estimator
from regwidgets.viewers.code.source import literal
from regwidgets.viewers.table_viewer import TableViewer


class Ridge(TableViewer):
    """The smallest viewer with a pair of options, a default that follows the data, and editing."""

    PANELS = ("fit",)
    LIMITS = Limits(max_rows=3000)

    lam = e.Number(low=0, auto=lambda p: 0.5)
    alpha = e.Number(low=0, instead_of="lam")
    level = e.Number(auto=lambda p: p._given.y.mean())
    row = e.Integer(low=0, auto=lambda p: 7 if p._is_example else 0, tied_to_data=True)

    def _example(self):
        return rw.datasets.cars()

    def _settle(self, p, changed):
        if "alpha" in p._chosen:
            return {"lam": p.alpha / p._table.n_rows}
        return {"alpha": p.lam * p._table.n_rows}

    def _fit(self, p):
        table = p._table
        return ridge(table.X, table.y, p.lam, intercept=p.intercept, standardize=p.standardize)

    def _sklearn(self, p):
        source = f"Ridge(alpha={p.alpha!r}, fit_intercept={p.intercept})"
        return Estimator(source, ["from sklearn.linear_model import Ridge"])

    def _draw(self, stage, p):
        if p._given.target_name == "unlucky":
            raise ValueError("This cannot be drawn.")
        ax = stage.panels("fit")["fit"]
        plot = scatter.FitPlot(stage, ax, p._given, x_margin=0.08)
        plot.let_points_be_edited(self.LIMITS, lambda p: p._table.y)
        dots = stage.moving(stage.dots(ax))

        def update(p):
            dots.set_data(p._table.X[:, 0], p._table.y)
            return []

        return update


@pytest.fixture(autouse=True)
def ridge_is_public(monkeypatch):
    monkeypatch.setattr(rw, "Ridge", Ridge, raising=False)


def rebuilt(w):
    return eval(w.code(), {"rw": rw, "X": w.X, "y": w.y})


def gesture(w, name, x, y, index=0):
    ax = w._renderer.scene(w._values, w._look).stage.gestures[0].ax
    px, py = ax.transData.transform((x, y))
    value = {"stroke": (name, x, y), "x": px, "y": py, "dx": 0, "dy": 0, "index": index}
    return w._server._set(name, value, True, w._look)


def houses(n=12):
    rng = np.random.default_rng(0)
    columns = {"area": rng.uniform(40, 200, n), "side": ["east", "west", "north"] * (n // 3)}
    return pd.DataFrame(columns | {"price": rng.normal(300, 50, n)})


def test_several_columns_are_standardised_and_one_is_not():
    one, several = Ridge(), Ridge(rw.datasets.diabetes())
    assert (one.standardize, one._status["note"]) == (False, "")
    assert (several.standardize, several._status["note"]) == (True, "features standardised")


def test_data_is_copied_on_the_way_in_and_out():
    x = np.array([0.0, 1, 2])
    w = Ridge(x, x)
    x[0] = w.X[1] = w.y[1] = 9
    assert w.X.ravel().tolist() == w.y.tolist() == [0, 1, 2]
    with pytest.raises(AttributeError, match="set_data"):
        w.y = x


def test_new_data_keeps_choices_and_renews_defaults():
    w = Ridge(lam=2, row=3)
    w.alpha = 10
    data = rw.datasets.stackloss()
    w.set_data(data)
    assert (w.alpha, w.lam, w.row, w.standardize) == (10, 10 / 21, 0, True)
    assert w.level == data.y.mean()
    w.lam = 4
    w.reset()
    assert (w.alpha, w.X.shape) == (10, (21, 3))


def test_setting_none_gives_an_option_back_to_the_data():
    w = Ridge(level=1)
    w.level = None
    w.set_data([1, 2], [4, 6])
    assert w.level == 5


def test_the_examples_options_stay_with_the_example():
    assert (Ridge().row, Ridge(row=1).row, Ridge(rw.datasets.cars()).row) == (7, 1, 0)


@pytest.mark.parametrize(
    "bad", [{"y": [1]}, {"target_name": "unlucky"}, {"lam": -1}, {"lamb": 1}, {"panels": ["fat"]}]
)
def test_refused_data_changes_nothing(bad):
    w = Ridge()
    before = w._values
    with pytest.raises(ValueError, match=r"\w"):
        w.set_data(**{"X": [1, 2], "y": [3, 4]} | bad)
    w.reset()
    assert w._values is before


def test_points_are_moved_added_and_removed():
    w = Ridge([0, 5, 10], [0, 5, 10])
    gesture(w, "point", 4, 8, index=1)
    gesture(w, "add_or_remove", 8, 2)
    gesture(w, "add_or_remove", 0, 0)
    np.testing.assert_allclose(np.c_[w.X, w.y], [[4, 8], [10, 10], [8, 2]])
    gesture(w, "add_or_remove", 8, 2)
    assert "at least 2 points" in gesture(w, "add_or_remove", 10, 10)
    w.reset()
    assert w.y.tolist() == [0, 5, 10]


def test_code_lists_only_what_differs_from_the_defaults():
    assert Ridge().code() == Ridge(intercept=True, lam=0.5).code() == "rw.Ridge()"
    w = Ridge(rw.datasets.engel(), lam=3, projector=True)
    w.alpha = 2
    assert repr(w.code()) == "rw.Ridge(rw.datasets.engel(), projector=True, alpha=2.0)"


def test_code_holds_edited_points_and_the_defaults_of_before():
    w = Ridge()
    gesture(w, "point", 10, 100)
    twin = eval(w.code(), {"rw": rw})
    assert (twin.level, twin.row, twin.feature_names) == (w.level, 7, ["speed"])
    np.testing.assert_array_equal(np.c_[twin.X, twin.y], np.c_[w.X, w.y])


@pytest.mark.parametrize("n", [12, 900])
def test_code_rebuilds_a_coded_table(n):
    w = Ridge(data=houses(n), y="price", intercept=False)
    assert w.code().startswith("# X and y") == (n == 900)
    twin = rebuilt(w)
    assert twin.feature_names == w.feature_names
    np.testing.assert_array_equal(twin.fit.coef, w.fit.coef)


@pytest.mark.parametrize("step", ["D", "7h"])
def test_code_keeps_dates(step):
    w = Ridge(pd.date_range("2024-02-28", periods=3, freq=step), [0, 2, 4])
    twin = rebuilt(w)
    assert twin._table.start_date() == np.datetime64("2024-02-28")
    np.testing.assert_array_equal(twin.X, w.X)


@pytest.mark.parametrize("name", ["a'b\"c", "x\nraise SystemExit", "back\\", "{0} <b> $ größe"])
@pytest.mark.parametrize("n", [3, 900])
def test_names_stay_text_in_code(name, n):
    w = Ridge(data={name: np.arange(n), name * 2: np.arange(n) % 2}, y=name * 2)
    assert (rebuilt(w).feature_names, rebuilt(w)._table.target_name) == ([name], name * 2)
    exec(w.sklearn_code(), {"X": w.X, "y": w.y})


def test_values_as_source():
    kernel = 2 * RBF(3) + Linear()
    for value in (kernel, float("inf"), -1e-300, "it's", None):
        assert eval(literal(value), {"rw": rw}) == value
    assert literal(Function(lambda a, b: 1), "kernel") == "rw.kernels.Function(kernel)"
    assert literal(np.sin) == "sin"


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("data", [rw.datasets.diabetes(), houses(), houses(900)])
def test_sklearn_code_gives_the_same_fit(data, standardize, intercept):
    y = "price" if isinstance(data, pd.DataFrame) else None
    w = Ridge(data, y, standardize=standardize, intercept=intercept)
    names = {"X": w.X, "y": w.y} if len(w.y) == 900 else {}
    exec(w.sklearn_code(), names)
    np.testing.assert_allclose(names["model"].predict(names["X"]), w.fit.predict(w.X), rtol=1e-8)


def test_the_fit_predicts_from_a_table_and_prints_names():
    df = houses()
    fit = Ridge(data=df, y="price").fit
    expected = fit.solver_fit.predict(np.c_[df.area, df.side == "north", df.side == "west"])
    assert fit.mse(df, "price") == pytest.approx(np.mean((df.price - expected) ** 2))
    df.loc[0, "area"] = expected[0] = np.nan
    np.testing.assert_allclose(fit.predict(df[["side", "area"]]), expected)
    assert "side = north" in repr(fit).splitlines()[3]
    assert pickle.loads(pickle.dumps(fit)).intercept == fit.intercept


def test_dates_give_a_slope_a_day_and_dates_on_the_axis():
    w = Ridge(pd.date_range("2024-02-28", periods=3), [0, 2, 4], lam=0)
    assert w.fit.coef == pytest.approx([2])
    assert w.fit.predict(["2024-03-02"]) == pytest.approx([6])
    ticks = [label.get_text() for label in w.figure.axes[0].get_xticklabels()]
    assert any("2024-02-29" in tick for tick in ticks)


@pytest.mark.parametrize("step", ["1ms", "1s", "7min", "5h", "3D", "40D", "900D", "9000D"])
def test_date_ticks_differ_and_lie_in_view(step):
    w = Ridge(pd.date_range("1950-03-04 05:06", periods=9, freq=step), range(9))
    ax = w.figure.axes[0]
    low, high = ax.get_xlim()
    ticks = [label.get_text() for label in ax.get_xticklabels()]
    assert 2 <= len(set(ticks)) == len(ticks) <= 8
    assert all(low <= at <= high for at in ax.get_xticks())


def test_many_marks_are_thinned_and_a_new_point_is_among_them():
    x = np.arange(2500.0)
    w = Ridge(x, x)
    before = set(scatter.drawn_rows(w._table))
    gesture(w, "add_or_remove", 100, 2000)
    after = set(scatter.drawn_rows(w._table))
    assert (len(before), len(w.y)) == (scatter.MOST_MARKS, 2501)
    assert 2500 in after
    assert len(after - before) <= 2
