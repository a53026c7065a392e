import pytest


def test_the_sliders_cross_the_limit_and_count_the_steps(notebook):
    shown = notebook.show("w = rw.GradientDescent()\nw")
    before = shown.pixels()
    assert "diverges" in shown.slide("step", 0.95).readout
    assert (shown.pixels() != before).any()
    shown.slide("n_steps", 1)
    assert notebook.value("[w.run.diverged, len(w.iterates)]") == [True, 61]
    shown.control("standardize").click()
    assert "L/μ = 1.9e6" in shown.settle().readout


def test_the_start_and_both_cursors_are_dragged(notebook):
    shown = notebook.show("w = rw.GradientDescent(start=(0, 0))\nw")
    shown.drag(notebook.point("contours", 0, 0), notebook.point("contours", 25, 10))
    assert notebook.value("w.start * w.X.std(axis=0)") == pytest.approx([25, 10], abs=0.5)
    shown.drag(notebook.point("loss", 15, 1), notebook.point("loss", 40, 1))
    shown.drag(notebook.point("step", 0.4, 1), notebook.point("step", 0.2, 1))
    assert notebook.value("[w.n_steps, w.step]") == pytest.approx([40, 0.2], rel=0.04)


def test_coordinate_descent_has_a_slider_for_lambda(notebook):
    shown = notebook.show("w = rw.GradientDescent()\nw")
    shown.control("method").select_option("coordinate")
    assert "2 of 2 weights at exactly 0" in shown.settle().slide("lam", 1).readout
    assert "0 of 2 weights at exactly 0" in shown.slide("lam", 0).readout
