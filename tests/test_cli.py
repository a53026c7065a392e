import os

import pytest

from regwidgets import cli


@pytest.fixture
def launched(monkeypatch):
    """The command that would have replaced this process."""
    command = []
    monkeypatch.setattr(os, "execv", lambda program, arguments: None)
    monkeypatch.setattr(cli.subprocess, "call", command.extend)
    return command


def test_lessons_are_copied_and_lab_opens_on_the_first(tmp_path, launched):
    folder = tmp_path / "my course" / "week 1"
    cli.main(["lessons", str(folder)])
    assert [p.read_bytes() for p in sorted(folder.iterdir())] == [
        lesson.read_bytes() for lesson in cli.bundled_lessons()
    ]
    assert f"--ServerApp.root_dir={folder}" in launched
    assert "--LabApp.default_url=/lab/tree/00-start-here.ipynb" in launched
    assert not [flag for flag in launched if "token" in flag or "--ip" in flag]


def test_a_students_edits_are_kept_and_a_deleted_lesson_comes_back(tmp_path, launched, capsys):
    edited, deleted = (tmp_path / lesson.name for lesson in cli.bundled_lessons()[:2])
    cli.main(["lessons", str(tmp_path)])
    edited.write_text("my work")
    deleted.unlink()
    cli.main(["lessons", str(tmp_path)])
    assert edited.read_text() == "my work"
    assert deleted.exists()
    assert "Copied 1 lesson to" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "folder", "flags"),
    [
        ("--port 8890", "regwidgets-lessons", "--port 8890"),
        ("here --port 8890 --no-browser", "here", "--port 8890 --no-browser"),
        ("--no-browser here", "here", "--no-browser"),
        ("--port 8890 here", "here", "--port 8890"),
        ("--ip=127.0.0.1 here", "here", "--ip=127.0.0.1"),
    ],
)
def test_other_flags_go_to_jupyterlab(tmp_path, monkeypatch, launched, arguments, folder, flags):
    monkeypatch.chdir(tmp_path)
    cli.main(["lessons", *arguments.split()])
    assert [path.name for path in tmp_path.iterdir()] == [folder]
    assert " ".join(launched).endswith(flags)


@pytest.mark.parametrize("user", [0, 1000])
def test_only_root_is_given_allow_root(tmp_path, monkeypatch, user):
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    assert ("--allow-root" in cli.lab_command(tmp_path, [])) == (user == 0)


def test_a_file_in_the_folders_place_is_an_error(tmp_path):
    (tmp_path / "taken").write_text("keep")
    with pytest.raises(SystemExit, match=r"Cannot copy the lessons to .*taken"):
        cli.main(["lessons", str(tmp_path / "taken")])
    assert (tmp_path / "taken").read_text() == "keep"


def test_without_jupyterlab_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(cli, "find_spec", lambda name: None)
    with pytest.raises(SystemExit, match="pip install jupyterlab"):
        cli.main(["lessons", str(tmp_path)])
