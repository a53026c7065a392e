"""A viewer as HTML that needs no kernel and no network."""

import base64
import contextlib
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from regwidgets.engine.bundle import CSS, bundle
from regwidgets.engine.export import frame_tree, sweep
from regwidgets.engine.export.links import LinkedSlider
from regwidgets.engine.export.progress import progress
from regwidgets.engine.export.stills import Still, still
from regwidgets.engine.renderer import Renderer

# Classes that keep MathJax from reading the dollar signs in a user's names.
NO_MATHS = "tex2jax_ignore mathjax_ignore"
_PAGE_CSS = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
_DOCUMENT = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
body {{ margin: 0; padding: 8px; background: #fff; }}
@media (prefers-color-scheme: dark) {{ body {{ background: #111; }} }}
main {{ max-width: 1350px; margin: auto; }}
.rw-viewer {{ margin-inline: auto; }}
</style>
</head>
<body><main>{viewer}</main></body>
</html>
"""


def document(
    renderer: Renderer, over: str | Sequence[str] | None = None, *, stops: int | None = None
) -> bytes:
    with renderer.store.lock, progress("Saving") as report:
        frames = frame_tree.packed(renderer, sweep.chosen(renderer, over), stops, report)
        html = _fragment(frames, still(renderer))
    return _DOCUMENT.format(title=escape(renderer.title), viewer=html).encode()


def output(renderer: Renderer, picture: Still, linked: Mapping[str, LinkedSlider]) -> str:
    """For a notebook. Past a limit, it falls back to one control, fewer stops, and then none."""
    shared = [link.slider for link in linked.values()]
    picked = [
        c
        for c in sweep.featured(renderer)
        if renderer.store.params().controls and c.name not in linked
    ]
    main = shared[:1] or sweep.chosen(renderer, None)
    for over, stops in ((shared + picked or main, None), (main, None), (main, 20)):
        with contextlib.suppress(frame_tree.TooLargeError):
            kept = {
                control.name: linked[control.name] for control in over if control.name in linked
            }
            return _fragment(frame_tree.packed(renderer, over, stops, linked=kept), picture)
    return _fragment(frame_tree.packed(renderer, []), picture)


def _fragment(frames: bytes, picture: Still) -> str:
    """Whole in itself, as a site may hide any cell. `picture` shows wherever scripts do not run."""
    version, script = _script()
    return (
        f'<div class="rw-offline {NO_MATHS}" data-version="{version}" '
        f'data-table="{base64.b64encode(frames).decode()}">'
        f'<img src="data:image/png;base64,{picture.png}" alt="{escape(picture.alt)}" '
        f'width="{picture.width}" style="max-width: 100%; height: auto"></div>'
        f"<script>{script}</script>"
    )


def escape(text: str) -> str:
    """Safe in HTML, and from Quarto, which reads fences and {{< shortcodes >}} even there."""
    return re.sub(r"""[&<>"'`{\n]""", lambda found: f"&#{ord(found[0])};", text)


@cache
def _script() -> tuple[str, str]:
    """The first viewer on a page runs the code and adds the styles, and the rest reuse them."""
    code = "\n".join(filter(None, map(str.strip, bundle("offline.js").splitlines())))
    styles = json.dumps(" ".join((CSS + _PAGE_CSS).split()))
    version = hashlib.sha256((code + styles).encode()).hexdigest()[:12]
    make = f'(() => {{"use strict";\n{code}\nreturn install("{version}", {styles});}})()'
    return version, f"(window.regwidgets_{version} ??= {make})();"
