"""What SVRTube and KernelRegression share in a real JupyterLab."""

import pytest

SLIDERS = {
    "SVRTube(epsilon=10)": ["epsilon", "C", "length_scale"],
    "KernelRegression()": ["lam", "length_scale", "n_bumps"],
}


@pytest.mark.parametrize(("call", "name"), [(c, n) for c, names in SLIDERS.items() for n in names])
def test_a_slider_moves_the_picture_and_the_trait(notebook, call, name):
    shown = notebook.show(f"w = rw.{call}\nw")
    before, value = shown.pixels(), notebook.value(f"w.{name}")
    shown.slide(name, 0.15)
    assert notebook.value(f"w.{name}") < value
    assert (shown.pixels() != before).any()
    assert shown.readout.split() == notebook.value("w.readout").split()
