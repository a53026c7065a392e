"""The panels put together, with their gestures and the read-out."""

from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullFormatter

from regwidgets.arrays import Array
from regwidgets.engine import Changes, Params, Pointer, Readout, Stage, Tint, Update
from regwidgets.plotting.palette import color_of
from regwidgets.text import number
from regwidgets.viewers.heights import fitting_height
from regwidgets.viewers.regularization_path import words
from regwidgets.viewers.regularization_path.bars_panel import BarsPanel
from regwidgets.viewers.regularization_path.cv_panel import CVPanel
from regwidgets.viewers.regularization_path.features import Features, Layer
from regwidgets.viewers.regularization_path.path_panel import PathPanel
from regwidgets.viewers.regularization_path.trace import X_AXES, Trace

if TYPE_CHECKING:
    from regwidgets.viewers.regularization_path.viewer import RegularizationPath

COMPARED = {"path": "compared_path", "cv": "compared_cv"}
_UNLIT: Changes = {"_pointed": None}


class Column:
    """One penalty's path above its cross-validation error. Either can be dragged to set λ."""

    def __init__(
        self,
        viewer: "RegularizationPath",
        stage: Stage,
        p: Params,
        penalty: str,
        axes: tuple[Axes, Axes],
        features: Features,
        extents: list[Trace],
        name_room: float,
    ) -> None:
        self._viewer, self.penalty = viewer, penalty
        self.color = color_of(penalty, stage.theme)
        layer, (top, bottom) = Layer(stage, moves=penalty == "elastic_net"), axes
        self.path = PathPanel(layer, top, p.x_axis, features, extents, name_room)
        self.cv = None
        if bottom.get_visible():
            errors = [viewer._cv(p, end) for end in ends_of(penalty)]
            self.cv = CVPanel(layer, bottom, p.x_axis, self.color, errors)
            stage.pad(bottom, right=self.path.pad.get("right", 0))
        width = top.bbox.width - sum(self.path.pad.values())
        for ax in axes:
            if p.x_axis == "lam":
                viewer._lam_axis(p, penalty).apply(ax, max(width, 100))
            else:
                reach = max(t.places(p.x_axis, t.lams).max() for t in extents) or 1
                ax.set_xlim(0, reach)
                if p.x_axis == "df":
                    ax.xaxis.set_major_locator(MaxNLocator(max(2, int(width // 70)), integer=True))
            ax.set_xlabel("λ (log scale)" if p.x_axis == "lam" else X_AXES[p.x_axis])
        if self.cv and not stage.stacked:
            top.set_xlabel("")
            top.xaxis.set_major_formatter(NullFormatter())
        units = "per standard deviation" if p.standardize else "in the data's units"
        title = f"{words.PENALTIES[penalty]} coefficients"
        top.set_title(f"{title}, {units}" if width > 290 else title)

    def trace(self, p: Params) -> Trace:
        return self._viewer._trace(p, self.penalty)

    def add_gestures(self, stage: Stage, stops: tuple[float, ...]) -> None:
        def places(p: Params) -> Array:
            return self._viewer._stop_places(self._viewer._trace(p), self.trace(p), p.x_axis)

        def point(p: Params, at: Pointer) -> Changes:
            return {"_pointed": self.path.pointed(self.trace(p), at)}

        stage.scrub(self.path.ax, "lam", stops, "Drag the cursor.", places)
        if self.cv:
            stage.scrub(self.cv.ax, "lam", stops, at=places)
        stage.hover(self.path.ax, f"point_at_{self.path.ax.get_gid()}", point, _UNLIT)

    def show(self, p: Params, lit: int | None) -> float:
        """Move to the viewer's λ, and return this column's."""
        trace, own = self.trace(p), self._viewer._trace(p)
        lam, caption = float(p.lam), words.caption(own, p)
        if trace is not own:
            lam, caption = float(self._viewer._matcher(trace)(own.path, [lam])[0]), ""
        x = self.path.show(trace, lam, lit, caption)
        if self.cv:
            self.cv.show(trace, self._viewer._cv(p, self.penalty), lam, x)
        return lam


def ends_of(penalty: str) -> tuple[str, ...]:
    """The penalties whose paths set the limits: the elastic net slides between the other two."""
    return ("lasso", "ridge") if penalty == "elastic_net" else (penalty,)


def draw(viewer: "RegularizationPath", stage: Stage, p: Params) -> Update:
    hidden = [] if p.compare else list(COMPARED.values())
    if p.compare and stage.width < 700 and not stage.stacked:
        hidden.append("coefficients")
    panels = stage.panels(
        ("path", "cv"),
        ("compared_path", "compared_cv"),
        "coefficients",
        widths=(5, 5, 3) if p.compare else (5.6, 5.6, 3),
        heights={"cv": 0.47, "compared_cv": 0.47},
        hidden=hidden,
        height=fitting_height(stage, 432, p.panels),
    )
    paired = p.compare or any(panels[name].get_visible() for name in COMPARED.values())
    penalties = [p.penalty, "lasso" if p.penalty == "ridge" else "ridge"][: 1 + paired]
    extents = [viewer._trace(p, end) for penalty in penalties for end in ends_of(penalty)]
    names, order = p._table.feature_names, viewer._order(p)
    name_room = max(72, (0.26 if stage.stacked else 0.095 if paired else 0.125) * stage.width)

    columns = []
    for penalty, own in zip(penalties, (list(COMPARED), list(COMPARED.values())), strict=False):
        top, bottom = (panels[name] for name in own)
        hue = color_of(penalty, stage.theme) if paired else None
        features = Features(names, order, stage.theme, hue)
        column = Column(viewer, stage, p, penalty, (top, bottom), features, extents, name_room)
        column.add_gestures(stage, viewer._stops(p))
        columns.append(column)
    features = Features(names, order, stage.theme, columns[0].color if paired else None)
    hues = [column.color for column in columns] if paired else []
    bars = BarsPanel(stage, panels["coefficients"], features, extents, name_room, hues)
    if not paired:
        bars.ax.set_xlabel("thin bars: λ = 0")
    hint = "Point at a path or a bar."
    stage.hover(bars.ax, "point_at_bar", lambda p, at: {"_pointed": bars.pointed(at)}, _UNLIT, hint)

    def update(p: Params) -> Readout:
        lit = p._pointed
        if lit is None and p.highlight is not None:
            lit = names.index(p.highlight)
        lams = [column.show(p, lit) for column in columns]
        traces = [column.trace(p) for column in columns]
        cvs = [viewer._cv(p, c.penalty) if c.cv else None for c in columns]
        weights = [trace.weights_of(lam) for trace, lam in zip(traces, lams, strict=True)]
        bars.show(weights, traces[0].weights[0], lit)

        titles = [Tint(words.PENALTIES[c.penalty], c.color) for c in columns]
        goal = words.objective(p.penalty, p.lam, p.l1_ratio)
        first: list[str | Tint] = [titles[0], f" {goal}{words.results(traces[0], p.lam, cvs[0])}"]
        if lit is not None:
            name = Tint(names[lit], features.lit_color(lit))
            return [first, [name, words.about_feature(traces[0], p, lit)]]
        if paired and weights[0].any():
            rest = words.results(traces[1], lams[1], cvs[1])
            return [
                first,
                [titles[1], f" has the same training error at λ = {number(lams[1])}{rest}"],
            ]
        return [first, words.remark(traces[0], p, cvs[0])]

    return update
