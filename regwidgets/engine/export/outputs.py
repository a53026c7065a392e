"""What a viewer puts in a cell's output, as `REGWIDGETS_DISPLAY` asks."""

import os
from typing import TYPE_CHECKING, Any

from regwidgets.engine.export import page, sweep, table
from regwidgets.engine.export.stills import still
from regwidgets.text import suggestion

if TYPE_CHECKING:
    from regwidgets.engine.viewer import Viewer

MODES = ("live", "still", "offline")
Bundle = tuple[dict[str, Any], dict[str, Any]]


def mode() -> str:
    asked = os.environ.get("REGWIDGETS_DISPLAY", "").strip().lower() or "live"
    if asked not in MODES:
        raise ValueError(f"REGWIDGETS_DISPLAY cannot be {asked!r}.{suggestion(asked, MODES)}")
    return asked


def display(viewer: "Viewer", widget: Bundle | None) -> Bundle:
    """`widget` is the output of the bare widget, or None if it is closed."""
    if widget is None:
        return {"text/plain": f"{viewer!r} is closed. Run the cell that made it again."}, {}
    shown = mode()
    data, metadata = widget if shown == "live" else ({"text/plain": repr(viewer)}, {})
    try:
        picture = still(viewer, quick=shown == "live")
    except Exception as error:  # noqa: BLE001 - said in the output, as the live viewer says it
        return data | {"text/plain": f"{viewer!r}\n{viewer._explain(error)}"}, metadata
    data = data | {"image/png": picture.png}
    if shown == "offline":
        data["text/html"] = page.fragment(_offline_table(viewer), picture)
    return data, metadata | {"image/png": {"width": picture.width, "alt": picture.alt}}


def _offline_table(viewer: "Viewer") -> bytes:
    """The controls that the author chose; failing that the main slider, with ever fewer stops."""
    main = sweep.chosen(viewer, None)
    picked = [c for c in viewer._offered if viewer.controls and isinstance(c, sweep.MOVABLE)]
    for over, stops in ((picked or main, None), (main, None), (main, 20)):
        try:
            return table.packed(viewer, over, stops, lambda _: None)
        except table.TooLargeError:
            continue
    return table.packed(viewer, [], None, lambda _: None)
