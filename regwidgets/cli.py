"""The `regwidgets` command."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from regwidgets import __version__
from regwidgets.files import create
from regwidgets.text import count

_PACKAGE = Path(__file__).resolve().parent
_SWITCHES = ("--no-browser", "--allow-root", "--debug", "--expose-app-in-browser", "-y")


def bundled_lessons() -> list[Path]:
    """A wheel carries the lessons inside the package; a checkout has them beside it."""
    folder = (
        _PACKAGE / "lessons" if (_PACKAGE / "lessons").is_dir() else _PACKAGE.parent / "lessons"
    )
    return sorted(folder.glob("*.ipynb"))


def copy_lessons(folder: Path) -> list[Path]:
    """Copy the lessons that `folder` lacks, and return them. No file is ever overwritten."""
    folder.mkdir(parents=True, exist_ok=True)
    return [path for path in bundled_lessons() if create(folder / path.name, path.read_bytes())]


def lab_command(folder: Path, flags: Sequence[str]) -> list[str]:
    """JupyterLab's own defaults stand: it listens on localhost and asks for its token."""
    ours = {
        "ServerApp.root_dir": str(folder),
        "LabApp.default_url": f"/lab/tree/{bundled_lessons()[0].name}",
    }
    command = [sys.executable, "-m", "jupyterlab"]
    command += [f"--{name}={v}" for name, v in ours.items() if not any(name in f for f in flags)]
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in flags:
        command.append("--allow-root")
    return [*command, *flags]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="regwidgets", description="Widgets that teach regression."
    )
    parser.add_argument("--version", action="version", version=__version__)
    lessons = parser.add_subparsers(dest="command", required=True).add_parser(
        "lessons",
        usage="regwidgets lessons [DIR] [JupyterLab's flags]",
        help="copy the lessons to a folder and open JupyterLab there",
        description="Copy the lessons to DIR, keeping every file that is already there, and open "
        "JupyterLab. Flags after DIR, such as --port 8890 or --no-browser, go to JupyterLab.",
    )
    lessons.add_argument(
        "folder",
        nargs="?",
        default="regwidgets-lessons",
        metavar="DIR",
        help="default: %(default)s",
    )
    return parser


def _split(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Our arguments and JupyterLab's. A word that follows a flag may be that flag's value."""
    ours: list[str] = []
    flags: list[str] = []
    for argument in arguments:
        last = flags[-1] if flags else ""
        is_value = last.startswith("-") and "=" not in last and last not in _SWITCHES
        is_ours = argument in ("-h", "--help", "--version") or not argument.startswith("-")
        (ours if is_ours and not is_value else flags).append(argument)
    return ours, flags


def main(arguments: Sequence[str] | None = None) -> int:
    ours, flags = _split(sys.argv[1:] if arguments is None else arguments)
    folder = Path(_parser().parse_args(ours).folder).expanduser().absolute()
    try:
        copied = copy_lessons(folder)
    except OSError as error:
        sys.exit(
            f"Cannot copy the lessons to {folder}: {error}. Name a folder that you can write to."
        )
    kept = len(bundled_lessons()) - len(copied)
    print(
        f"Copied {count(len(copied), 'lesson')} to {folder}; kept {kept} already there.", flush=True
    )
    if find_spec("jupyterlab") is None:
        sys.exit(
            "JupyterLab is not installed. Install it with what the lessons import, then run this "
            f"again:\n    {sys.executable} -m pip install jupyterlab pandas scikit-learn"
        )
    command = lab_command(folder, flags)
    if os.name != "nt":  # there, exec returns to the prompt and leaves the server running
        os.execv(command[0], command)
    return subprocess.call(command)
