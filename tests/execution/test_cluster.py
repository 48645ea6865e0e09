"""A real scheduler and two real workers, each in a folder of its own."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import distributed
import numpy as np
import psutil
import pytest
from commands import start, wait_until, write_config
from experiment import homes
from studies import tiny
from threadpoolctl import threadpool_info

import ensembench
from ensembench.core.errors import InputError
from ensembench.datasets.generators import generate
from ensembench.execution import cluster
from ensembench.execution.cluster import run_on_cluster
from ensembench.execution.environment import library_versions
from ensembench.execution.workers import Job, JobFailure
from ensembench.experiment.jobs import model_job, software_of
from ensembench.models.reference import ModelReference

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

# The tests share one cluster, and the last ones take it apart. Jobs are nested functions, which
# travel by value: the workers cannot import this file.

USER_MODEL = """
from sklearn.tree import DecisionTreeClassifier
from shallow_depth import DEPTH

def Shallow(random_state=None):
    return DecisionTreeClassifier(max_depth=DEPTH, max_features=1, random_state=random_state)
"""
STUCK_MODEL = """
import time
from sklearn.naive_bayes import GaussianNB

class Stuck(GaussianNB):
    def fit(self, X, y):
        open({sign!r}, "w").close()
        time.sleep(600)
"""
SETTINGS = {
    # Jobs must get one thread whatever the worker has.
    "OMP_NUM_THREADS": "2",
    "OPENBLAS_NUM_THREADS": "2",
    # Dask's watch over itself costs CPU for as long as the tests last.
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__WORKER__MEMORY__MONITOR_INTERVAL": "10s",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "10s",
}


@dataclass
class Cluster:
    address: str
    scheduler: subprocess.Popen
    workers: dict[str, subprocess.Popen]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def dask(folder, *arguments):
    folder.mkdir()
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *local],
            cwd=folder,
            env=os.environ | SETTINGS | {"DASK_TEMPORARY_DIRECTORY": str(folder)},
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    root = tmp_path_factory.mktemp("cluster")
    file = root / "scheduler.json"
    with dask(root / "scheduler", "scheduler", "--port", "0", "--scheduler-file", file) as head:
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        with (
            dask(root / "a", "worker", address, "--nthreads", "1") as a,
            dask(root / "b", "worker", address, "--nthreads", "1") as b,
        ):
            with distributed.Client(address, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
            yield Cluster(address, head, {"a": a, "b": b})


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    """A config with the user's own table and model, and the scores of a local run."""
    folder = tmp_path_factory.mktemp("user")
    moons = generate("moons", 90)
    moons.X.assign(label=moons.y).to_csv(folder / "moons.csv", index=False)
    (folder / "mine.py").write_text(USER_MODEL)
    (folder / "shallow_depth.py").write_text("DEPTH = 3")
    config = folder / "both.yaml"
    config.write_text("""
datasets: [haberman, {path: moons.csv, target: label, positive: "1"}]
protocol: {outer: {folds: 3, repeats: 1}, inner: {folds: 2}}
models:
  logistic: {grid: {C: [0.1, 10]}}
  mine: {use: "mine.py:Shallow"}
""")
    local = tiny.run(config, folder / "local")
    assert list(local.scores.status) == ["ok"] * 12
    return config, (local.folder / "scores.csv").read_bytes()


def results_of(jobs, running, mix_versions=False):
    finished = dict(run_on_cluster(jobs, running.address, mix_versions))
    return [finished[position] for position in range(len(jobs))]


def test_scores_are_those_of_a_local_run(running, experiment, tmp_path):
    config, expected = experiment
    results = ensembench.run(config, results=tmp_path, scheduler=running.address)
    assert (results.folder / "scores.csv").read_bytes() == expected


def test_a_regression_with_a_race_an_ensemble_and_importance_changes_no_byte(running, tmp_path):
    def exports(results):
        files = (path for path in results.folder.iterdir() if path.name != "timings.csv")
        return {path.name: path.read_bytes() for path in files}

    homes.write_homes(tmp_path)
    config = write_config(tmp_path, **homes.CONFIG, importance=True, race=True)
    there = exports(ensembench.run(config, results=tmp_path / "a", scheduler=running.address))
    assert "importance.csv" in there
    assert there == exports(tiny.run(config, tmp_path / "b"))


def test_a_model_file_need_not_exist_on_the_workers(running, tmp_path):
    (tmp_path / "gone.py").write_text("class Gone:\n    answer = 42")
    model = ModelReference.find("gone.py:Gone", tmp_path)
    (tmp_path / "gone.py").unlink()
    job = model_job(lambda: model.load().factory.answer, [model], None)
    assert results_of([job], running) == [42]


def test_jobs_start_in_order_on_both_workers_with_one_thread(running):
    def look(_table):
        started = time.monotonic()
        time.sleep(0.1)
        return started, Path.cwd().name, {pool["num_threads"] for pool in threadpool_info()}

    table = np.arange(5)
    starts, folders, threads = zip(*results_of([Job(look, shared=table)] * 8, running), strict=True)
    assert set(folders) == {"a", "b"}
    assert set().union(*threads) == {1}
    for name in "ab":
        own = [start for start, folder in zip(starts, folders, strict=True) if folder == name]
        assert own == sorted(own)


def test_a_dataset_is_sent_once(running):
    sent = []

    class Counted:
        def __reduce__(self):
            sent.append(self)
            # Large enough for Dask to warn about it.
            return bytes, (b"x" * 12_000_000,)

    tables = [Counted(), Counted()]
    jobs = [Job(len, shared=table) for table in tables * 3]
    assert results_of(jobs, running) == [12_000_000] * 6
    assert sent == tables


def test_other_library_versions_are_refused_unless_mixed(running, monkeypatch):
    def older(names):
        return library_versions(names) | {"numpy": "1.0"}

    monkeypatch.setattr("ensembench.execution.environment.library_versions", older)
    jobs = [Job(partial(abs, -1))]
    words = rf"numpy: {np.__version__} there, 1\.0 here.*--mix-versions"
    with pytest.raises(InputError, match=words):
        results_of(jobs, running)
    assert results_of(jobs, running, mix_versions=True) == [1]

    # As for a worker that joins after the first check.
    monkeypatch.setattr(cluster._Dispatcher, "check_workers", lambda self: None)
    with pytest.raises(InputError, match=words):
        results_of(jobs, running)


def test_only_the_libraries_of_a_jobs_models_are_compared():
    assert "catboost" in software_of((ModelReference("catboost"),)).libraries
    assert not {"catboost", "xgboost"} & set(software_of((ModelReference("tree"),)).libraries)


def test_another_revision_of_a_model_is_never_mixed(running, monkeypatch):
    monkeypatch.setattr("ensembench.estimators.landmarks.REVISION", -1)
    job = model_job(partial(abs, -1), [ModelReference("landmarks")], None)
    with pytest.raises(InputError, match="another version of landmarks"):
        results_of([job], running, mix_versions=True)


def test_a_hang_a_crash_and_an_error_each_cost_one_job(running):
    jobs = [
        Job(partial(time.sleep, 600), timeout=0.5),
        Job(partial(signal.raise_signal, signal.SIGSEGV)),
        Job(partial(int, "x")),
        Job(partial(abs, -1)),
    ]
    hung, crashed, raised, fine = results_of(jobs, running)
    assert hung == JobFailure("timeout", "stopped at the timeout of 0.5 s")
    assert crashed == JobFailure("failed", "the worker process crashed (SIGSEGV)")
    assert raised.note.startswith("ValueError")
    assert fine == 1


def test_ctrl_c_stops_the_running_job_and_starts_no_other(running, tmp_path):
    def hang():
        (tmp_path / str(os.getpid())).touch()
        time.sleep(600)

    def interrupt():
        wait_until(lambda: len(list(tmp_path.iterdir())) == 2)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        results_of([Job(hang)] * 5, running)
    wait_until(lambda: all(has_ended(int(file.name)) for file in tmp_path.iterdir()), 20)
    with distributed.Client(running.address, set_as_default=False) as client:
        wait_until(lambda: not any(client.processing().values()), 20)
    assert len(list(tmp_path.iterdir())) == 2


def test_losing_the_worker_with_the_only_copy_of_a_dataset(
    running, experiment, tmp_path, monkeypatch
):
    config, expected = experiment
    submit, killed = distributed.Client.submit, []

    def submit_then_kill(client, *arguments, **options):
        future = submit(client, *arguments, **options)
        if not killed:
            assert future.key.startswith("dataset")
            wait_until(future.done)
            (holder,) = client.who_has([future])[future.key]
            folder = client.run(os.getcwd, workers=[holder])[holder]
            killed.append(running.workers.pop(Path(folder).name))
            os.killpg(killed[0].pid, signal.SIGKILL)
        return future

    monkeypatch.setattr(distributed.Client, "submit", submit_then_kill)
    results = ensembench.run(config, results=tmp_path, scheduler=running.address)
    assert killed[0].wait() == -signal.SIGKILL
    assert (results.folder / "scores.csv").read_bytes() == expected


def test_the_only_worker_dies_and_its_nanny_starts_another(running, tmp_path):
    def kill_the_first_worker(table):
        if not (tmp_path / "done").exists():
            (tmp_path / "done").touch()
            os.kill(os.getppid(), signal.SIGKILL)
            time.sleep(600)
        return table.sum()

    assert results_of([Job(kill_the_first_worker, shared=np.arange(5))] * 2, running) == [10, 10]


def test_a_cluster_without_workers_and_then_without_a_scheduler(running, monkeypatch):
    monkeypatch.setattr(cluster, "NO_WORKER_SECONDS", 0.3)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    jobs = [Job(partial(abs, -1)), Job(partial(time.sleep, 600))]
    results = run_on_cluster(jobs, running.address, False)
    assert next(results) == (0, 1)
    for worker in running.workers.values():
        os.killpg(worker.pid, signal.SIGKILL)
    with pytest.raises(ConnectionError, match=r"has had no workers.*Finished tasks are stored"):
        next(results)
    with pytest.raises(InputError, match=r"has no workers.*dask worker tcp://127"):
        results_of(jobs, running)

    monkeypatch.setattr(cluster, "NO_WORKER_SECONDS", 60)
    threading.Timer(1, running.scheduler.kill).start()
    with pytest.raises(ConnectionError, match="no longer answers"):
        results_of(jobs, running)


def test_a_scheduler_lost_in_a_run_is_one_line(tmp_path):
    file = tmp_path / "scheduler.json"
    (tmp_path / "stuck.py").write_text(STUCK_MODEL.format(sign=str(tmp_path / "fitting")))
    write_config(tmp_path, models={"stuck": {"use": "stuck.py:Stuck"}})
    with dask(tmp_path / "head", "scheduler", "--port", "0", "--scheduler-file", file) as head:
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        with (
            dask(tmp_path / "worker", "worker", address, "--nthreads", "1", "--no-nanny"),
            start(tmp_path, "run", "small.yaml", "--scheduler", address) as run,
        ):
            try:
                wait_until((tmp_path / "fitting").exists)
                head.terminate()
                errors = run.communicate(timeout=120)[1]
            finally:
                run.kill()
    assert run.returncode == 1
    assert "no longer answers" in errors.splitlines()[-1]
    assert "Traceback" not in errors
    assert "distributed" not in errors


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Dask scheduler answers at {address}"):
            next(run_on_cluster([], address, False))


@pytest.mark.parametrize("address", ["", "pigeon://127.0.0.1:1", "tcp://127.0.0.1:port"])
def test_what_is_no_address(address):
    with pytest.raises(InputError, match=r"such as tcp://127\.0\.0\.1:8786"):
        next(run_on_cluster([], address, False))


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install 'ensembench\[cluster\]'"):
        next(run_on_cluster([], "", False))
