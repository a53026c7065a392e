"""Each method keeps one colour in every viewer and lesson."""

from regwidgets.engine import Theme

_HUES = {
    "ridge": "blue",
    "lasso": "vermilion",
    "elastic_net": "purple",
    "pcr": "orange",
    "svr": "green",
    "least_squares": "ink",
}


def color_of(method: str, theme: Theme) -> str:
    color: str = getattr(theme, _HUES[method])
    return color
