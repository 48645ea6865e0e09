"""Small real runs, computed in this process."""

import pytest

import ensembench
from ensembench.execution import execute
from ensembench.report.experiment import ExperimentView


def run(folder, **config):
    def run_jobs(jobs, _workers):
        return ((position, job.call(job.shared)) for position, job in enumerate(jobs))

    protocol = {"outer": {"folds": 3, "repeats": 1}, "inner": {"folds": 2}}
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(execute, "run_jobs", run_jobs)
        config = {"name": "trial", "protocol": protocol, **config}
        return ExperimentView(ensembench.run(config, results=folder / "results", jobs=1))


def saved(frame, path, **settings):
    """The frame as a config's dataset."""
    frame.to_csv(path, index=False)
    return {"path": str(path), **settings}
