import errno
import os
from pathlib import Path

import pytest

from regwidgets import files


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def test_write_replaces_a_file_through_a_link_and_keeps_its_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    files.write(link, b"new")
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o640)
    assert sorted(tmp_path.iterdir()) == [link, real]


@pytest.mark.parametrize("save", [files.write, files.create])
def test_a_full_disk_leaves_nothing_behind(tmp_path, monkeypatch, save):
    (tmp_path / "old").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    with pytest.raises(OSError, match=r"No space.*new"):
        save(tmp_path / "new", b"new")
    with pytest.raises(OSError, match="No space"):
        files.write(tmp_path / "old", b"new")
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("old", b"old")]


@pytest.mark.parametrize("links", [True, False])
def test_create_never_overwrites_even_in_a_race(tmp_path, monkeypatch, links):
    if not links:
        monkeypatch.setattr(Path, "hardlink_to", failing(errno.EPERM))
    assert files.create(tmp_path / "a", b"first")
    assert not files.create(tmp_path / "a", b"second")
    monkeypatch.setattr(os, "fsync", lambda _: (tmp_path / "b").write_bytes(b"first"))
    assert not files.create(tmp_path / "b", b"second")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first", b"first"]


def test_bad_paths_are_explained(tmp_path, monkeypatch):
    with pytest.raises(IsADirectoryError, match="it is a folder"):
        files.write(tmp_path, b"")
    with pytest.raises(FileNotFoundError, match=r"there is no folder .*missing"):
        files.write(tmp_path / "missing" / "a", b"")
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    with pytest.raises(PermissionError, match="read-only"):
        files.write(tmp_path / "a", b"")
