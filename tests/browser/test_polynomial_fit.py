import pytest


def test_each_slider_changes_the_picture_and_its_trait(notebook):
    view = notebook.show("w = rw.PolynomialFit(show_resamples=True)\nw")
    for name, end in (("degree", 15), ("n_resamples", 40), ("lam", None)):
        before = view.pixels()
        view.slide(name, 1)
        assert notebook.value(f"w.{name}") == end or (end is None and notebook.value("w.lam") > 1)
        assert (view.pixels() != before).any()
    assert view.readout.startswith("Ridge")


def test_the_cursor_and_the_points_can_be_dragged(notebook):
    view = notebook.show("w = rw.PolynomialFit()\nw")
    view.drag(notebook.point("error", 8, 1000), notebook.point("error", 2, 1000))
    assert "ŷ = 2.47 + 0.913 x + 0.1 x²" in view.readout
    view.drag(notebook.point("fit", 24, 120), notebook.point("fit", 8, 100))
    assert notebook.value("[w.X[48, 0], w.y[48]]") == pytest.approx([8, 100], rel=0.02)
    assert "ŷ = 2.47" not in view.readout
    view.double_click(notebook.point("fit", 14, 125))
    assert notebook.value("len(w.y)") == 51


def test_with_own_features_the_cursor_sets_lam(notebook):
    view = notebook.show("w = rw.PolynomialFit(features=lambda x: [x, x**2])\nw")
    view.drag(notebook.point("error", 0.1, 400), notebook.point("error", 2, 400))
    assert notebook.value("w.lam") == pytest.approx(2, rel=0.1)
