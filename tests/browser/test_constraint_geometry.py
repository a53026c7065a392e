import numpy as np
import pytest


def test_each_slider_moves_the_picture_and_its_trait(notebook):
    viewer = notebook.show("w = rw.ConstraintGeometry()\nw")
    for name, fraction in [("t", 0.2), ("p", 0.1), ("correlation", 0.9), ("lam", 0.3)]:
        picture, value = viewer.pixels(), notebook.value(f"w.{name}")
        viewer.slide(name, fraction)
        assert notebook.value(f"w.{name}") != value
        assert not np.array_equal(viewer.pixels(), picture)
    viewer.control("ball").select_option("elastic_net")
    viewer.settle().slide("l1_ratio", 0.8)
    assert notebook.value("w.l1_ratio") == pytest.approx(0.8, abs=0.06)
    viewer.control("second").select_option("bp")
    viewer.settle()
    assert notebook.value("w.second") == "bp"
    assert "elastic net" in viewer.readout
    assert not viewer.alert


def test_dragging_the_optimum_out_of_the_shade_ends_the_zero(notebook):
    viewer = notebook.show("w = rw.ConstraintGeometry()\nw")
    assert "exactly 0" in viewer.readout
    for panel, to, words in [("ball", (1.5, 1.5), "No zero"), ("ridge", (0.1, 2), "w₁ (bmi) is")]:
        start = notebook.point(panel, *notebook.value("w.optimum"))
        viewer.drag(start, notebook.point(panel, *to))
        assert notebook.value("w.optimum") == pytest.approx(to, abs=0.04)
        assert words in viewer.readout


def test_with_lambda_held_the_shade_still_gives_a_zero(notebook):
    viewer = notebook.show("w = rw.ConstraintGeometry(lam=2)\nw")
    for to, words in [((3, 1.2), "No zero"), ((3, -1.2), "exactly 0")]:
        start = notebook.point("ball", *notebook.value("w.optimum"))
        viewer.drag(start, notebook.point("ball", *to))
        assert "λ held" in viewer.readout
        assert words in viewer.readout
    assert "t held" in viewer.slide("t", 0.2).readout


def test_the_slider_shows_no_lambda_where_there_is_none(notebook):
    viewer = notebook.show("w = rw.ConstraintGeometry(p=0.5)\nw")
    assert "no λ gives" in viewer.readout
    assert viewer.control("lam").get_attribute("aria-valuetext") == "none"
