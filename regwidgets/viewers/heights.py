"""How tall a figure may be."""

from collections.abc import Collection

from regwidgets.engine import Stage

_NARROW = 700  # pixels across; a projector's figure is narrower, and is then enlarged by half
_LOW = 330  # two panels above one another need this much
_LONE = 290  # on a projector of 720 lines, this leaves room for the controls and the read-out


def fitting_height(stage: Stage, usual: float, chosen: Collection[str] | None) -> float:
    """`usual`, or less on a narrow page or a projector. `chosen` is the user's `panels`."""
    if stage.width > _NARROW:
        return usual
    return min(usual, _LONE if len(chosen or ()) == 1 and not stage.stacked else _LOW)
