"""Fixtures that several areas share."""

import os
import shutil
import signal

# Before any library reads it. OpenMP's threads spin, so busy cores slow a fit 100 times.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from commands import write_config

import ensembench
from ensembench.cli import main
from ensembench.datasets.sources import FileSource, read_source
from ensembench.execution import execute


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A shell's background job ignores Ctrl-C, and so would every process that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="module")
def browser():
    """Playwright, driving the Chromium on PATH."""
    found = list(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))))
    if not found:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("there is no `chromium` on PATH; install it to test the pages in a browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found[0])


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
            computed.append(job.preload[0].use)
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


@pytest.fixture
def read(tmp_path):
    """Reads this text or these bytes as a file whose target is `label`."""

    def read(content, file="table.csv", **options):
        (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_source(FileSource(path=file, **{"target": "label", **options}), tmp_path)

    return read


@pytest.fixture
def read_column(read):
    """Reads these cells as column `x`, beside alternating labels."""

    def read_column(cells, separator="\t", **options):
        rows = [f"{cell}{separator}{number % 2}\n" for number, cell in enumerate(cells)]
        return read(f"x{separator}label\n{''.join(rows)}", positive=1, **options).dataset

    return read_column
