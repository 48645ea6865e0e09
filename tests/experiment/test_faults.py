"""Hangs, crashes, interruptions and races, with real processes."""

import os
import signal
import sys

import psutil
import pytest
from commands import SMALL, records, scores, scores_file, start, wait_until, write_config

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals"),
]
RUN = ("run", "small.yaml", "--no-report")

FAULTY = """
import ctypes, os, signal
from pathlib import Path
from sklearn.naive_bayes import GaussianNB

class Faulty(GaussianNB):
    def __init__(self, fault=None):
        super().__init__()
        self.fault = fault

    def fit(self, X, y):
        print("noise on stdout")
        if not Path("mended").exists():
            Path("reached").touch()
            if self.fault == "hang":
                ctypes.PyDLL(None).sleep(600)  # In C, with the interpreter locked.
            if self.fault == "segfault":
                ctypes.string_at(0)
            if self.fault == "memory":
                os.kill(os.getpid(), signal.SIGKILL)
            raise RuntimeError("no luck")
        return super().fit(X, y)
"""


def faulty(fault):
    return {"use": "faulty.py:Faulty", "params": {"fault": fault}}


def test_each_fault_costs_one_task_and_a_rerun_retries_just_those(tmp_path, cli, request):
    (tmp_path / "faulty.py").write_text(FAULTY)
    faults = {fault: faulty(fault) for fault in ("hang", "segfault", "memory", "raises")}
    protocol = {"outer": {"holdout": 0.3}, "timeout": 3}
    write_config(tmp_path, datasets=["wine"], protocol=protocol, models={**faults, "stump": None})
    status, out, err = cli(*RUN, "--jobs", "2")
    assert status == 1
    assert "Traceback" not in err
    assert "noise on stdout" not in out
    assert "timeout" in out
    assert dict(scores(tmp_path).set_index("model")[["status", "note"]].agg(": ".join, axis=1)) == {
        "hang": "timeout: stopped at the timeout of 3 s",
        "memory": "failed: the worker process was killed (SIGKILL), most likely for lack of memory",
        "raises": "failed: RuntimeError: no luck",
        "segfault": "failed: the worker process crashed (SIGSEGV)",
        "stump": "ok: ",
    }
    (tmp_path / "mended").touch()
    request.getfixturevalue("no_workers")
    status, _, err = cli(*RUN)
    assert status == 0
    assert "1 stored, 4 to run" in err


@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
@pytest.mark.usefixtures("no_workers")
def test_no_worker_outlives_the_run_and_the_same_command_carries_on(tmp_path, reference, cli, how):
    (tmp_path / "faulty.py").write_text(FAULTY)
    write_config(tmp_path, models={**SMALL["models"], "zzz": faulty("hang")})
    assert cli(*RUN, "--shard", "1/2", "--models", "logistic,forest")[0] == 0
    with start(tmp_path, *RUN, "--jobs", "2", start_new_session=True) as process:
        try:
            wait_until((tmp_path / "reached").exists)
            children = psutil.Process(process.pid).children(recursive=True)
            if how == "ctrl-c":
                os.killpg(process.pid, signal.SIGINT)
            else:
                process.kill()
            _, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert len(children) >= 2
    wait_until(lambda: not any(map(is_alive, children)), 30)
    assert "Traceback" not in err
    assert process.returncode == (130 if how == "ctrl-c" else -signal.SIGKILL)
    write_config(tmp_path)
    stored = len(records(tmp_path))
    assert stored >= 6
    assert f"{stored} stored, {12 - stored} to run" in cli(*RUN)[2]
    assert scores_file(tmp_path).read_bytes() == scores_file(reference).read_bytes()


def test_two_runs_may_share_one_store(tmp_path, reference):
    write_config(tmp_path)
    with start(tmp_path, *RUN, "-j1") as first, start(tmp_path, *RUN, "-j1") as second:
        errors = [process.communicate(timeout=300)[1] for process in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0), errors
    assert len(records(tmp_path)) == 12
    assert scores_file(tmp_path).read_bytes() == scores_file(reference).read_bytes()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
