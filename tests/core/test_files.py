import os
import subprocess
import sys

from ensembench.core.files import write_atomically

STALLED_WRITE = """
import os, sys
from pathlib import Path
from ensembench.core.files import write_atomically
os.fsync = lambda _: (print(flush=True), input())
write_atomically(Path(sys.argv[1]), b"theirs")
"""


def test_a_write_clears_up_after_a_killed_writer_and_spares_a_live_one(tmp_path):
    command = [sys.executable, "-c", STALLED_WRITE, tmp_path / "a"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        write_atomically(tmp_path / "a", b"ours")
        assert len(list(tmp_path.glob(".*.tmp"))) == 1
        writer.kill()
    write_atomically(tmp_path / "a", b"ours")
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_an_unknown_writer_is_given_time_and_a_users_file_is_left(tmp_path):
    old, recent, users = f".{'a' * 32}.tmp", f".{'b' * 32}-00000000-999999999.tmp", ".notes.tmp"
    for name in (old, recent, users):
        (tmp_path / name).touch()
    for name in (old, users):
        os.utime(tmp_path / name, (0, 0))
    write_atomically(tmp_path / "a", b"")
    assert {path.name for path in tmp_path.iterdir()} == {recent, users, "a"}
