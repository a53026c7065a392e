"""Writing a file whole or not at all."""

import contextlib
import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path


def destination(path: str | os.PathLike[str]) -> Path:
    """Where `path` leads, once it is clear that a file can be written there."""
    target = Path(os.path.realpath(Path(path).expanduser()))  # a link is written through
    refusal = f"Cannot write {os.fspath(path)!r}:"
    if target.is_dir():
        raise IsADirectoryError(f"{refusal} it is a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{refusal} there is no folder {target.parent}. Create it first.")
    for place in (target.parent, target):
        if place.exists() and not os.access(place, os.W_OK):
            raise PermissionError(f"{refusal} {place} is read-only. Choose another place.")
    return target


def write(path: str | os.PathLike[str], data: bytes) -> None:
    """Create or replace a file. If this fails, what was there before is untouched."""
    target = destination(path)
    with _draft(target, data) as draft:
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def create(path: str | os.PathLike[str], data: bytes) -> bool:
    """Create a file unless its name is taken, even by a race, and return whether it did."""
    if os.path.lexists(Path(path).expanduser()):
        return False
    target = destination(path)
    with _draft(target, data) as draft:
        try:
            _claim(draft, target)
        except FileExistsError:
            return False
    return True


def _claim(draft: Path, target: Path) -> None:
    try:
        target.hardlink_to(draft)
    except OSError as error:
        if error.errno == errno.EEXIST:
            raise
        # Memory sticks and cloud drives have no hard links.
        target.touch(exist_ok=False)
        draft.replace(target)


@contextlib.contextmanager
def _draft(target: Path, data: bytes) -> Iterator[Path]:
    """`data` in a hidden file beside `target`, for the length of the block."""
    draft = target.with_name(f".regwidgets-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None
    finally:
        draft.unlink(missing_ok=True)
