"""What to call: large inputs that no viewer was tuned to, and the sliders that options reveal."""

import numpy as np

import regwidgets as rw
from regwidgets.engine import Menu, Slider, Switch


def table(rows, columns):
    rng = np.random.default_rng(rows + columns)
    X = rng.normal(size=(rows, columns)) + 0.6 * rng.normal(size=(rows, 1))
    weights = rng.normal(size=columns) * (np.arange(columns) < 12)
    return X, X @ weights + np.sin(3 * X[:, 0]) + 0.4 * rng.standard_t(4, rows)


def picture(rows, columns):
    """Colour noise with the falling spectrum of a photograph."""
    noise = np.random.default_rng(rows).normal(size=(3, rows, columns))
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(columns), np.fft.fftfreq(rows))) + 1e-3
    planes = np.fft.irfft2(np.fft.rfft2(noise) / frequency**1.3, (rows, columns))
    return np.moveaxis(255 * (planes - planes.min()) / np.ptp(planes), 0, -1).astype(np.uint8)


LARGE = {
    "RegularizationPath": "*table(2000, 200)",
    "ConstraintGeometry": "*table(100_000, 2)",
    "GramInspector": "table(1000, 2)[0]",
    "SVRTube": "*table(2000, 1)",
    "LowRank": "picture(1500, 2000)",
    "LeastSquares": "*table(10_000, 1)",
    "GradientDescent": "*table(100_000, 2)",
    "PseudoInverse": "*table(100, 1000)",
    "PolynomialFit": "*table(10_000, 1)",
    "KernelRegression": "*table(2000, 1)",
    "ModelFit": "None, *table(10_000, 1)",
}

SINE = "rw.datasets.simulate(np.sin, np.linspace(0, 6, 40))"
# Sliders that no default viewer has, or that bring an error panel with them.
NEW_DATA = {
    "SVRTube, test set": ("rw.SVRTube(rw.datasets.cars(), test=0.3)", ["epsilon", "C"]),
    "SVRTube, 1,000 rows, folds": ("rw.SVRTube(*table(1000, 1), folds=5)", ["C"]),
    "SVRTube, simulation": (f"rw.SVRTube({SINE})", ["C"]),
    "KernelRegression, simulation": (f"rw.KernelRegression({SINE})", ["lam", "length_scale"]),
    "PolynomialFit, simulation": (f"rw.PolynomialFit({SINE})", ["degree", "lam"]),
    "RegularizationPath, test set": ("rw.RegularizationPath(*table(200, 30), test=0.3)", ["lam"]),
    "RegularizationPath, PCR": ("rw.RegularizationPath(*table(200, 60), penalty='pcr')", ["rank"]),
    "RegularizationPath, shrinkage": (
        "rw.RegularizationPath(penalty='ridge', panels=['path', 'shrinkage'])",
        ["lam"],
    ),
    "LowRank, standardised": ("rw.LowRank(table(200, 60)[0], standardize=True)", ["rank"]),
    "ModelFit, neighbours": (
        f"rw.ModelFit(KNeighborsRegressor(), {SINE}, n_neighbors=(1, 30))",
        ["n_neighbors"],
    ),
    "ModelFit, NuSVR": ("rw.ModelFit(NuSVR(), *table(200, 1), C=rw.log(0.01, 100))", ["C"]),
}


def hidden_sliders(name):
    """Each slider that a default viewer does not show, with options that bring it out."""
    viewer = getattr(rw, name)()
    found = {control.name: None for control in viewer._offered}
    for control in list(viewer._offered):
        if isinstance(control, Menu | Switch):
            for stop in control.describe()["stops"]:
                viewer.set(**(options := control.changes(viewer._params, stop)))
                for shown in viewer._offered:
                    if isinstance(shown, Slider):
                        found.setdefault(shown.name, options)
                viewer.reset()
    for control in viewer._controls(viewer._params):
        if isinstance(control, Slider):
            found.setdefault(control.name, {"controls": [control.name]})
    viewer.close()
    return {slider: options for slider, options in found.items() if options}
