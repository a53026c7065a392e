import pytest


@pytest.fixture
def bumps(notebook):
    return notebook.show("w = rw.KernelRegression()\nw")


def test_points_are_lit_dragged_added_and_removed(notebook, bumps):
    point = notebook.point("fit", 7, notebook.value("w.y[7]"))
    assert "Row 7" in bumps.hover(point).readout
    bumps.drag(point, notebook.point("fit", 7.5, 1.5))
    assert notebook.value("[w.X[7, 0], w.y[7]]") == pytest.approx([7.5, 1.5], abs=0.05)
    bumps.double_click(notebook.point("fit", 5, 4.5))
    assert notebook.value("len(w.fit.dual_coef)") == 17
    bumps.double_click(notebook.point("fit", 7.5, 1.5))
    assert notebook.value("[len(w.y), w.y.min() > 1.8]") == [16, True]


def test_a_finite_feature_map_brings_the_primal_fit(bumps):
    bumps.control("kernel").select_option("polynomial")
    assert "4 weights" in bumps.settle().readout
    assert "9 weights" in bumps.slide("degree", 1).readout
    bumps.control("show_primal").click()
    assert "primal" not in bumps.settle().readout
