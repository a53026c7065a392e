"""ModelFit in a real JupyterLab, with a quick model and a slow one."""

SLOW = """
import threading
from sklearn.linear_model import Ridge
gate = threading.Event()

class Gated(Ridge):
    def fit(self, X, y):
        print("fitting")
        gate.wait()
        return super().fit(X, y)

w = rw.ModelFit(Gated(), rw.datasets.cars(), alpha=(1, 9), test=0.3)
w
"""


def test_sliding_dragging_and_an_error_that_passes(notebook):
    shown = notebook.show("""
from sklearn.neighbors import KNeighborsRegressor
w = rw.ModelFit(KNeighborsRegressor(2), [0, 1, 2, 4], [0, 1, 2, 4], n_neighbors=(1, 9))
w""")
    assert "n_neighbors <= n_samples_fit" in shown.slide("n_neighbors", 1).alert
    assert "training error 0" in shown.slide("n_neighbors", 0).readout
    assert not shown.alert
    shown.drag(notebook.point("fit", 1, 1), notebook.point("fit", 1, 3))
    assert abs(notebook.value("w.fit.predict([1])")[0] - 3) < 0.05


def test_a_slow_model_leaves_the_notebook_free_and_fills_in(notebook):
    notebook.run_cell(SLOW)
    shown = notebook.viewer()
    try:
        shown.root.locator(".rw-readout", has_text="is being fitted").wait_for()
        shown.control("alpha").press("ArrowRight")
        assert notebook.value("1 + 1") == 2
        before = shown.pixels()
    finally:
        notebook.execute("gate.set()")
    assert shown.settle().readout.splitlines() == notebook.value("w.readout").splitlines()
    assert notebook.value("w.alpha") == 2
    assert (shown.pixels() != before).any()
    assert not notebook.page.locator("[data-mime-type='application/vnd.jupyter.stdout']").count()
