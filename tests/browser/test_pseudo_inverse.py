import pytest


def test_the_solution_slides_along_its_line_and_ridge_leaves_it(notebook):
    shown = notebook.show("w = rw.PseudoInverse()\nw")
    before = shown.pixels()
    assert "MSE 227.1" in shown.slide("offset", 0.9).readout
    assert notebook.value("w.offset") > 1
    assert (shown.pixels() != before).any()
    shown.drag(notebook.point("solutions", 2, 1.2), notebook.point("solutions", 0, 2.4))
    assert notebook.value("w.fit.coef") == pytest.approx([0, 3.932 / 1.609], abs=0.06)
    assert "ridge" in shown.slide("lam", 0.6).readout
    assert notebook.value("w.fit.mse(w.X, w.y)") > 300


def test_the_matrix_is_stepped_through_and_dragged(notebook):
    shown = notebook.show("w = rw.PseudoInverse()\nw")
    shown.control("view").select_option("matrix")
    assert "Σ stretches" in shown.settle().slide("progress", 0.55).readout
    shown.drag(notebook.point("circle", 1, 1.2), notebook.point("circle", -1.6, 0.2))
    assert notebook.value("w.matrix") == [[1.6, -1.6], [-0.2, 0.2]]
    assert "σ₂ = 0" in shown.readout
