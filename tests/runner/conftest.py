import shutil

import pytest
from commands import write_config

import ensembench
from ensembench.cli import main
from ensembench.runner import execute


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Run a command in the test's folder; gives its exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        return main([str(each) for each in arguments]), *capfd.readouterr()

    return call


@pytest.fixture
def no_workers(monkeypatch):
    """Compute in this process, for tests that are not about processes. Lists what was computed."""
    computed = []

    def run_jobs(jobs, _workers):
        for position, job in enumerate(jobs):
            computed.append(job.models[0].use)
            yield position, job.call(job.shared)

    monkeypatch.setattr(execute, "run_jobs", run_jobs)
    return computed


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """The small experiment, run once to its end by two real workers."""
    folder = tmp_path_factory.mktemp("reference")
    ensembench.run(write_config(folder), results=folder / "results", jobs=2)
    return folder


@pytest.fixture
def finished(reference, tmp_path):
    shutil.copytree(reference, tmp_path, dirs_exist_ok=True)
    return tmp_path
