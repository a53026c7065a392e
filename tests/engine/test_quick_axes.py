import inspect
import pickle

import numpy as np
import pytest
from matplotlib.axis import Tick
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from regwidgets.engine.matplotlib_internals import QuickFigure
from tests.live_viewer import drawings


def one_label(ax):
    ax.get_xticklabels()[0].set(fontsize=20, color="red")
    ax.get_yticklines()[2].set_markersize(15)


def pixels(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def assert_as_stock(draw):
    stock, quick = Figure((4, 3), 60), QuickFigure((4, 3), 60)
    draw(stock)
    draw(quick)
    np.testing.assert_array_equal(pixels(quick), pixels(stock))


@pytest.mark.parametrize("draw", drawings.ALL)
def test_a_drawing_looks_as_on_stock_axes(draw):
    on_figure = "fig" in inspect.signature(draw).parameters
    assert_as_stock(lambda figure: draw(figure if on_figure else figure.subplots(), 1))


@pytest.mark.parametrize("name", [*drawings.CHANGES, "one label"])
def test_a_change_to_the_axes_looks_as_on_stock_axes(name):
    def draw(figure):
        ax = figure.subplots()
        ax.plot(drawings.X, np.sin(drawings.X))
        drawings.CHANGES.get(name, one_label)(ax)

    assert_as_stock(draw)


def test_only_the_first_tick_of_a_kind_is_built(monkeypatch):
    built, build = [], Tick.__init__
    monkeypatch.setattr(Tick, "__init__", lambda *a, **k: built.append(build(*a, **k)))
    ax = QuickFigure().subplots()
    assert len(ax.get_xticklabels()) == len(ax.get_yticklabels()) == 6
    assert len(built) <= 4  # matplotlib 3.10 also asks for a minor tick


def test_the_figure_can_be_pickled():
    figure = QuickFigure((4, 3), 60)
    drawings.lines(figure.subplots(), 1)
    np.testing.assert_array_equal(pixels(pickle.loads(pickle.dumps(figure))), pixels(figure))
