import os
import subprocess
import sys
from pathlib import Path

import pytest

from ensembench.core.files import write_atomically, write_together

STALLED_WRITE = """
import os, sys
from pathlib import Path
from ensembench.core.files import write_atomically
os.fsync = lambda _: (print(flush=True), input())
write_atomically(Path(sys.argv[1]), b"theirs")
"""


@pytest.mark.slow
def test_a_write_clears_up_after_a_killed_writer_and_spares_a_live_one(tmp_path):
    command = [sys.executable, "-c", STALLED_WRITE, tmp_path / "a"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        write_atomically(tmp_path / "a", b"ours")
        assert len(list(tmp_path.glob(".*.tmp"))) == 1
        writer.kill()
    write_atomically(tmp_path / "a", b"ours")
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


@pytest.mark.parametrize("locked", ["changed", "added", "removed", "last"])
@pytest.mark.parametrize("stop", [PermissionError(13, "Access is denied"), KeyboardInterrupt()])
def test_files_are_replaced_together_or_not_at_all(tmp_path, monkeypatch, locked, stop):
    before = {"changed": b"old", "removed": b"old", "last": b"old"}
    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    wanted = {"changed": b"new", "added": b"new", "removed": None, "last": b"new"}
    contents = {tmp_path / name: content for name, content in wanted.items()}

    def refusing(action):
        def act(*paths, **options):
            if paths[-1].name == locked:
                raise stop
            return action(*paths, **options)

        return act

    with monkeypatch.context() as patched:
        for action in ("replace", "unlink"):
            patched.setattr(Path, action, refusing(getattr(Path, action)))
        with pytest.raises(type(stop)) as raised:
            write_together(contents)
    assert getattr(raised.value, "filename", locked).endswith(locked)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
    write_together(contents)
    after = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert after == {"changed": b"new", "added": b"new", "last": b"new"}


def test_an_unknown_writer_is_given_time_and_a_users_file_is_left(tmp_path):
    old, recent, users = f".{'a' * 32}.tmp", f".{'b' * 32}-00000000-999999999.tmp", ".notes.tmp"
    for name in (old, recent, users):
        (tmp_path / name).touch()
    for name in (old, users):
        os.utime(tmp_path / name, (0, 0))
    write_atomically(tmp_path / "a", b"")
    assert {path.name for path in tmp_path.iterdir()} == {recent, users, "a"}
