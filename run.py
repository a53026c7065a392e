"""From a fresh clone to open lessons or passing tests, with nothing installed but Python.

    python run.py lessons [DIR] [JupyterLab's flags]
    python run.py test [pytest's flags]

Both install this checkout into .venv, which is made on first use.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(extra):
    """Skipped while pyproject.toml is as it was, so that later runs need no network."""
    stamp, project = VENV / f"installed-{extra}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print(f"Installing regwidgets[{extra}] into {VENV} ...", flush=True)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "-q", "-e", f".[{extra}]"], cwd=ROOT):
        sys.exit("pip failed; its reason is above. Put that right and run this again.")
    stamp.write_bytes(project)


def main(task="", *flags):
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before pip can check
        sys.exit(f"regwidgets needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if task not in ("lessons", "test"):
        sys.exit(__doc__)
    install(task)
    if task == "test":
        workers = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadscope"]
        env = {"OPENBLAS_NUM_THREADS": "1", **os.environ}  # each worker has one core
        sys.exit(subprocess.call([PYTHON, "-m", "pytest", *workers, *flags], cwd=ROOT, env=env))
    command = [PYTHON, "-m", "regwidgets", "lessons", *flags]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(*sys.argv[1:])
