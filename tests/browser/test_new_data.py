import pytest


def test_the_error_panel_follows_the_slider_and_its_cursor_can_be_dragged(notebook):
    view = notebook.show("w = rw.SVRTube(test=0.3)\nw")
    assert "test error" in view.readout
    view.slide("C", 0)
    assert notebook.value("w.error_axis") == "C"
    assert "Underfitting: C = " in view.readout
    view.drag(notebook.point("error", 1, 300), notebook.point("error", 100, 300))
    assert notebook.value("w.C") == pytest.approx(100, rel=0.15)
    view.root.get_by_role("button", name="Best C").click()
    view.settle()
    assert notebook.value("w.C == w.error_curve('C').best")


def test_a_new_sample_changes_the_points_and_not_the_settings(notebook):
    simulation = "rw.datasets.simulate(np.sin, np.linspace(0, 6, 25))"
    view = notebook.show(f"w = rw.KernelRegression({simulation})\nw")
    y, lam, before = notebook.value("w.y.tolist()"), notebook.value("w.lam"), view.pixels()
    view.root.get_by_role("button", name="New sample").click()
    view.settle()
    assert notebook.value("w.y.tolist()") != y
    assert notebook.value("w.lam") == lam
    assert (view.pixels() != before).any()
