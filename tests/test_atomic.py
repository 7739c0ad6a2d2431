import subprocess
import sys

import pytest

from joint import KnowledgeBase
from joint.atomic import replacing


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "out") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def mode(path):
    return path.stat().st_mode & 0o777


@pytest.mark.parametrize("wanted", [0o600, 0o640, 0o444])
def test_a_file_keeps_its_mode_and_is_never_more_readable(tmp_path, wanted):
    (tmp_path / "out").write_text("old")
    (tmp_path / "out").chmod(wanted)
    with replacing(tmp_path / "out") as scratch:
        assert not mode(scratch) & 0o077
        scratch.write_text("new")
    assert mode(tmp_path / "out") == wanted


def test_what_a_kill_left_is_cleared_and_what_another_writer_has_is_not(tmp_path):
    killed = "import os, sys; from joint.atomic import replacing\nwith replacing(sys.argv[1]): os._exit(9)"
    subprocess.run([sys.executable, "-c", killed, tmp_path / "out"])
    assert len(list(tmp_path.iterdir())) == 1
    with replacing(tmp_path / "out") as outer:
        outer.write_text("outer")
        with replacing(tmp_path / "out") as inner:
            inner.write_text("inner")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["outer"]


def test_a_private_kb_stays_private(tmp_path):
    kb = KnowledgeBase.build([{"id": "1", "name": "Ida Berg"}], tmp_path)
    for path in tmp_path.rglob("*"):
        path.chmod(mode(path) & 0o700)
    for change in (lambda: kb.add({"id": "2", "name": "Omar Haddad"}), kb.reindex):
        change()
        assert not any(mode(path) & 0o077 for path in tmp_path.rglob("*") if path.name != ".lock")
