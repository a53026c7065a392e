import pytest


@pytest.mark.parametrize("name", ["slope", "height", "delta", "epsilon"])
def test_a_slider_moves_the_picture_and_the_trait(notebook, name):
    shown = notebook.show(f"w = rw.LeastSquares(compare={name in ('delta', 'epsilon')})\nw")
    before, value = shown.pixels(), notebook.value(f"w.{name}")
    shown.slide(name, 0.9)
    assert notebook.value(f"w.{name}") > value
    assert (shown.pixels() != before).any()
    assert shown.readout.split() == notebook.value("w.readout").split()


def test_a_line_is_fitted_by_hand_and_an_outlier_dragged(notebook):
    shown = notebook.show("w = rw.LeastSquares()\nw")
    shown.drag(notebook.point("data", 24.4, 43), notebook.point("data", 24.4, 82.8))
    assert notebook.value("w.slope") == pytest.approx(2, abs=0.05)
    shown.drag(notebook.point("bowl", 2, 0.5), notebook.point("bowl", 5, 0.5))
    assert notebook.value("w.slope") == pytest.approx(5, abs=0.2)
    shown.control("reveal").click()
    assert "3.93 speed" in shown.settle().readout
    shown.control("compare").click()
    shown.settle().drag(notebook.point("data", 24, 120), notebook.point("data", 5, 120))
    assert notebook.value("w.fit.coef[0] < 3 < w.fits['absolute'].coef[0]")
    shown.double_click(notebook.point("data", 10, 110))
    assert notebook.value("len(w.y)") == 51


def test_the_plane_is_tilted_and_turned(notebook):
    data = "rw.datasets.stackloss().select('air_flow', 'water_temp')"
    shown = notebook.show(f"w = rw.LeastSquares({data})\nw").slide("slope_2", 0.8)
    assert notebook.value("w.guess[2]") > 0
    before, (x, y) = shown.pixels(), notebook.point("data", -2.2, -1)
    shown.drag((x, y), (x + 100, y - 40))
    assert notebook.value("[w.azimuth, w.elevation]") == pytest.approx([80, 40], abs=1)
    assert (shown.pixels() != before).any()
    shown.slide("azimuth", 0.1).slide("elevation", 0.1)
    assert notebook.value("w.azimuth < 0 < w.elevation < 20")
