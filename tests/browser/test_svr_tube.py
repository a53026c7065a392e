import pytest


@pytest.fixture
def tube(notebook):
    return notebook.show("w = rw.SVRTube(epsilon=10)\nw")


def test_points_are_lit_dragged_added_removed_and_restored(notebook, tube):
    tube.hover(notebook.point("fit", 24, 120))
    assert "Row 48 is outside" in tube.readout
    tube.drag(notebook.point("fit", 24, 120), notebook.point("fit", 6, 100))
    assert notebook.value("[w.X[48, 0], w.y[48]]") == pytest.approx([6, 100], abs=1)
    tube.double_click(notebook.point("fit", 10, 110))
    assert "among 51 points" in tube.readout
    tube.double_click(notebook.point("fit", 14, 80))
    assert notebook.value("[len(w.y), (w.y == 80).sum()]") == [50, 0]
    tube.root.locator("[name=reset]").click()
    tube.settle()
    assert notebook.value("(w.y == rw.datasets.cars().y).all()")


def test_the_tubes_edge_and_the_loss_panel_set_epsilon(notebook, tube):
    edge = notebook.value("w.fit.predict([5.5])[0]") + 10
    tube.drag(notebook.point("fit", 5.5, edge), notebook.point("fit", 5.5, edge + 15))
    assert notebook.value("w.epsilon") == pytest.approx(25, abs=1)
    tube.drag(notebook.point("loss", -25, 20), notebook.point("loss", -5, 20))
    assert notebook.value("w.epsilon") == pytest.approx(5, abs=1)


def test_the_menus_and_switches(notebook, tube):
    tube.slide("C", 0.95)
    tube.control("kernel").select_option("polynomial")
    tube.settle().slide("C", 0.3)
    C = notebook.value("w.C")
    tube.slide("degree", 1).slide("c", 0.9)
    assert notebook.value("[w.kernel.degree, w.C]") == [8, C]
    assert not tube.alert
    tube.control("show_ridge").click()
    value = notebook.value("w.ridge_lam")
    tube.settle().slide("ridge_lam", 0.9)
    assert notebook.value("w.ridge_lam") > value
    tube.control("slider").select_option("lam")
    value = notebook.value("w.C")
    tube.settle().slide("lam", 0.9)
    assert notebook.value("w.C") < value
    tube.control("support_only").click()
    assert "the fit is the same" in tube.settle().readout


def test_with_several_features_a_point_moves_up_and_down(notebook):
    tube = notebook.show("w = rw.SVRTube(rw.datasets.stackloss())\nw")
    x = notebook.value("w.fit.fitted[3]")
    tube.drag(notebook.point("fit", x, 28), notebook.point("fit", x, 40))
    assert notebook.value("w.y[3]") == pytest.approx(40, abs=0.5)
    tube.double_click(notebook.point("fit", *notebook.value("[w.fit.fitted[3], w.y[3]]")))
    assert notebook.value("len(w.y)") == 20
