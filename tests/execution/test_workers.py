"""Jobs are nested functions, which travel by value: a worker cannot import this file."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from commands import wait_until

from ensembench.execution import workers
from ensembench.execution.workers import Job, JobFailure, kept_workers, run_jobs

pytestmark = pytest.mark.slow
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX processes")


def results_of(jobs):
    return [result for _, result in run_jobs(jobs, 1)]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("room", "timeout", "expected"), [(10_000, None, "abc"), (2_500, 60, "abcba")]
)
def test_a_table_is_sent_once_while_there_is_room_and_each_job_gets_it_unspoilt(
    monkeypatch, room, timeout, expected
):
    sent = []

    class CodedTable(str):
        def __reduce__(self):
            sent.append(self)
            return bytearray, (self.encode() * 1000,)

    def spoil(table):
        from ensembench.execution.worker_process import _tables

        return chr(table.pop()), len(table), sum(map(len, _tables.values())) <= room

    monkeypatch.setattr(workers, "MOST_TABLE_BYTES", room)
    tables = {name: CodedTable(name) for name in "abc"}
    order = "aabacbba"
    jobs = [Job(spoil, timeout, shared=tables[name]) for name in order]
    assert results_of(jobs) == [(name, 999, True) for name in order]
    assert "".join(sent) == expected


@posix
def test_a_sole_worker_is_replaced_after_a_hang_and_after_a_crash():
    jobs = [Job(lambda: time.sleep(600), 0.2), Job(lambda: signal.raise_signal(9)), Job(int)]
    hung, killed, fine = results_of(jobs)
    assert (hung.status, "lack of memory" in killed.note, fine) == ("timeout", True, 0)


def test_an_inner_block_keeps_the_workers_of_the_outer_one():
    with kept_workers():
        with kept_workers():
            first = results_of([Job(os.getpid)])
        assert results_of([Job(os.getpid)]) == first


def test_kept_workers_serve_the_next_run_unless_it_was_cut_short():
    with kept_workers():
        (first,) = results_of([Job(os.getpid)])
        cut_short = run_jobs([Job(os.getpid), Job(lambda: time.sleep(600))], 1)
        assert next(cut_short) == (0, first)
        cut_short.close()
        assert has_ended(first)
        (second,) = results_of([Job(os.getpid)])
        assert not has_ended(second)
    assert has_ended(second)


@posix
def test_no_process_outlives_the_job_that_started_it(tmp_path):
    def start(how):
        def job():
            if how == "detached":
                os.system(f"sleep 600 & echo $! > {tmp_path / how}")
            elif how == "crash":
                if (child := os.fork()) == 0:
                    time.sleep(600)
                (tmp_path / how).write_text(str(child))
                os.kill(os.getpid(), signal.SIGSEGV)
            else:
                child = subprocess.Popen(["sleep", "600"], start_new_session=how == "own session")
                (tmp_path / how).write_text(str(child.pid))
            return how

        return job

    ways = ["plain", "detached", "own session", "crash"]
    results = []
    for position, result in run_jobs([*(Job(start(how)) for how in ways), Job(int)], 1):
        results.append(result)
        for how in ways[position : position + 1]:
            wait_until(lambda how=how: has_ended(int((tmp_path / how).read_text())), 10)
    assert results == [*ways[:3], JobFailure("failed", "the worker process crashed (SIGSEGV)"), 0]


@posix
def test_a_worker_is_kept_after_a_job_that_waited_for_its_processes():
    def job():
        subprocess.run(["true"], check=True)
        return os.getpid()

    assert len(set(results_of([Job(job)] * 3))) == 1


@posix
def test_a_killed_run_takes_the_processes_of_its_jobs_with_it():
    script = (
        "import functools, os; from ensembench.execution.workers import *; "
        "list(run_jobs([Job(functools.partial(os.system, 'echo $$; exec sleep 600'))], 1))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as run:
        sleeper = int(run.stderr.readline())
        run.kill()
        wait_until(lambda: has_ended(sleeper), 10)
