"""Make docs/pictures: a JupyterLab screenshot of each viewer, and the README's GIF.

python -m scripts.make_pictures
"""

import io
import re

from PIL import Image

import regwidgets as rw
from tests.browser.lab import ROOT, chromium, jupyter

PICTURES = ROOT / "docs" / "pictures"
VIEWERS = [name for name in rw.__all__ if name[0].isupper()]
CALLS = {name: f"rw.{name}()" for name in VIEWERS} | {
    "NewData": "rw.KernelRegression(rw.datasets.simulate(np.sin, np.linspace(0, 6, 30)))"
}


def file_name(viewer):
    """SVRTube becomes svr-tube.png."""
    return "-".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z][a-z]+", viewer)).lower() + ".png"


def main():
    PICTURES.mkdir(exist_ok=True)
    with (
        chromium() as browser,
        jupyter(browser) as lab,
        lab.notebook(device_scale_factor=1.5) as notebook,
    ):
        for name, call in CALLS.items():
            shown = notebook.show(f"import numpy as np, regwidgets as rw\n{call}")
            screenshot = Image.open(io.BytesIO(shown.root.screenshot()))
            screenshot.convert("RGB").save(PICTURES / file_name(name), optimize=True)
    rw.RegularizationPath().save(PICTURES / "regularization-path.gif", over="lam", stops=60)


if __name__ == "__main__":
    main()
