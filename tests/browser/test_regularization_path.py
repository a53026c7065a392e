import pytest

from tests.browser.test_engine import COUNT_FRAMES


def test_the_sliders_and_the_knot_buttons(notebook):
    view = notebook.show("w = rw.RegularizationPath()\nw")
    before = view.pixels()
    view.slide("lam", 0)
    assert notebook.value("w.lam") == 0
    assert "10 of 10 features" in view.readout
    assert (view.pixels() != before).any()
    for _ in range(2):
        view.control("knot_above").click()
        view.settle()
    assert "s3 leaves as λ falls" in view.readout
    view.control("best").click()
    view.settle()
    assert notebook.value("w.lam == w.cv.best['lam']")
    view.control("penalty").select_option("elastic_net")
    before = view.settle().pixels()
    view.slide("l1_ratio", 1)
    assert notebook.value("w.l1_ratio") == 1
    assert (view.pixels() != before).any()


def test_the_cursor_is_dragged_in_any_panel_and_on_any_axis(notebook):
    view = notebook.show("w = rw.RegularizationPath()\nw")
    view.drag(notebook.point("path", 10, -30), notebook.point("path", 1, -30))
    assert notebook.value("w.lam") == pytest.approx(1, rel=0.06)
    view.drag(notebook.point("cv", 1, 5000), notebook.point("cv", 50, 5000))
    assert notebook.value("w.lam") == pytest.approx(50, rel=0.06)
    notebook.execute("w.set(compare=True, x_axis='df')")
    view.settle()
    view.drag(notebook.point("compared_path", 2, -30), notebook.point("compared_path", 7, -30))
    df = float(view.readout.split(" degrees of freedom")[0].split()[-1])
    assert df == pytest.approx(7, abs=0.15)


def test_pointing_at_a_path_or_a_bar_lights_the_feature(notebook):
    view = notebook.show("w = rw.RegularizationPath()\nw")
    calm = view.pixels()
    s1 = notebook.value("(w.path.at(0.1).coef * w.path.scale)[4]")
    view.hover(notebook.point("path", 0.1, s1))
    assert "s1 has the coefficient 0" in view.readout
    view.hover(notebook.point("coefficients", 5, 0))
    assert "bmi has the coefficient" in view.readout
    assert (view.pixels() != calm).any()
    notebook.page.mouse.move(0, 0)
    assert (view.settle().pixels() == calm).all()


def test_the_cursor_is_read_ahead_once_the_pointer_rests_on_a_path(notebook):
    view = notebook.show("w = rw.RegularizationPath()\nw")
    notebook.execute(COUNT_FRAMES)
    s1 = notebook.value("(w.path.at(0.1).coef * w.path.scale)[4]")
    view.hover(notebook.point("path", 0.1, s1))
    assert notebook.value("len({d['lam'] for d in drawn if d['_pointed'] == 4})") > 100
