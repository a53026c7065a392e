"""A viewer that uses every part of the engine and none of the regression code."""

import time

import numpy as np

from regwidgets import engine as e

X = np.linspace(0, 10, 200)
FREQUENCIES = e.log_stops(0.1, 10)
_U, _S, _VT = np.linalg.svd(np.random.default_rng(0).random((24, 24)))
FACTORS = e.Factors((_U * _S).T[None], _VT[None])


class Wave(e.Viewer):
    TITLE = "A wave"
    PANELS = ("wave", "dial", "matrix")

    frequency = e.Number(1.0, above=0)
    period = e.Number(above=0)
    rank = e.Integer(3, 0, 24)
    shape = e.Choice("sin", ["sin", "cos"])
    filled = e.Flag(True)
    peak = e.Point((5.0, 1.0))
    lit = e.Integer()
    pinned = e.Integer()
    delay = e.Number(0.0, 0)
    label = e.Param("cost ($) in $")

    def _settle(self, p, changed):
        if "period" in changed:
            return {"frequency": 1 / p.period}
        return {"period": 1 / p.frequency} if "frequency" in changed or p.period is None else {}

    def _controls(self, p):
        return [
            e.Slider("frequency", "frequency", FREQUENCIES, place="main"),
            e.Slider("rank", "rank", range(25), place="main"),
            e.Menu("shape", "shape", {"sine": "sin", "cosine": "cos"}, place="main"),
            e.Switch("filled", "filled"),
            e.Button("double", "Double", lambda p: {"frequency": 2 * p.frequency}),
            e.Upload("file", "Label", lambda p, data: {"label": data.decode()}),
            e.Slider("period", "period", FREQUENCIES, place="off"),
        ]

    def _note(self, p):
        return p.label

    def _draw(self, stage, p):
        theme, function = stage.theme, getattr(np, p.shape)
        wave, dial, matrix = stage.panels("wave", ("dial", "matrix"), widths=(3, 2)).values()
        wave.set(xlim=(0, 10), ylim=(-2, 2), xlabel=p.label, ylabel="height", title=p.shape)
        dial.set(xscale="log", xlim=(0.1, 10), ylim=(0, 1), xlabel="frequency", yticks=[])
        matrix.set(aspect="equal", title="matrix")
        band = stage.moving(wave.fill_between(X, 0, 0, color=theme.green, alpha=0.2, lw=0))
        curve = stage.moving(stage.line(wave, color=theme.green))
        handle = stage.moving(stage.dots(wave, color=theme.vermilion, markersize=12))
        cursor = stage.moving(stage.line(dial, linestyle="--"))
        labels = stage.labels(wave, ha="left", offset=(10, 0), halo=theme.paper)
        image = stage.moving(e.FactorImage(matrix, (24, 24), "viridis", 0, 1))
        image.slider = "rank"
        stage.colorbar(matrix, image)
        stage.scrub(dial, "frequency", FREQUENCIES, "Drag the cursor.")
        stage.drag(wave, "peak", lambda p, at: {"peak": (at.x, at.y)}, lambda p: [p.peak])
        stage.double_click(wave, "flatten", lambda p, at: {"peak": (at.x, 0)})
        stage.hover(matrix, "row", lambda p, at: {"lit": round(at.y)}, leave={"lit": None})
        stage.click(matrix, "pin", lambda p, at: {"pinned": round(at.y)})

        def update(p):
            time.sleep(p.delay)
            if p.rank == 24:
                raise ValueError("Rank 24 is <b>unlucky</b>.")
            y = p.peak[1] * function(p.frequency * (X - p.peak[0]))
            curve.set_data(X, y)
            band.set_data(X, 0, y)
            band.set_visible(p.filled)
            handle.set_data([p.peak[0]], [p.peak[1]])
            cursor.set_data([p.frequency] * 2, [0, 1])
            labels.set_labels(["peak", f"{p.frequency:.3f}"], p.peak[0], [p.peak[1], -1.7])
            image.set_terms(FACTORS, 0, p.rank)
            return [
                [e.Tint("frequency", theme.green), f" {p.frequency:g}, rank {p.rank}, row {p.lit}"]
            ]

        return update
