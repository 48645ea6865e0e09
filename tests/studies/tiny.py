"""A config with a small study of every kind, and ways to run it cheaply."""

import json
from contextlib import contextmanager
from unittest import mock

import ensembench
from ensembench import load_results
from ensembench.config.load import load_experiment
from ensembench.execution import execute
from ensembench.execution.execute import Execution
from ensembench.execution.progress import Progress
from ensembench.experiment.plan import make_plan
from ensembench.experiment.reopen import reopen
from ensembench.experiment.verify import verify as verify_results
from ensembench.results.studies import seal

MOONS = {"generator": "moons", "n": 60}
RARE = {"generator": "circles", "n": 60, "minority": 0.2, "name": "rare"}
SVM = {"use": "svm_rbf", "grid": {"C": [1, 10], "sigma": [0.3, 1]}}

STUDIES = {
    "planes": {
        "kind": "boundaries",
        "datasets": [MOONS, RARE],
        "models": {"nu": {"use": "nu_svm", "params": {"sigma": 1}, "vary": {"nu": [0.1, 0.6]}}},
    },
    "tuned": {
        "kind": "boundaries",
        "datasets": MOONS,
        "holdout": 0.5,
        "models": {"svm": SVM, "stump": None},
    },
    "steps": {
        "kind": "rounds",
        "datasets": MOONS,
        "rounds": [1, 4],
        "models": {"adaboost": {"grid": {}}},
    },
    "search": {
        "kind": "grid",
        "datasets": [MOONS, RARE],
        "folds": 3,
        "boundaries": "nu",
        "models": {
            "nu": {"use": "nu_svm", "grid": {"sigma": [0.02, 1, 2], "nu": [0.1, 0.3, 0.6]}},
            "ada": {"use": "adaboost", "grid": {"n_estimators": [1, 4]}},
        },
    },
    "growth": {
        "kind": "curves",
        "datasets": MOONS,
        "models": {"adaboost": {"vary": {"n_estimators": [1, 4]}, "grid": {}}, "svm": SVM},
    },
    "nested": {"kind": "comparison", "datasets": MOONS, "models": {"svm": SVM, "tree": None}},
    "harder": {
        "kind": "stress",
        "datasets": MOONS,
        "vary": {"noise": [0.1, 0.5], "label_noise": [0, 0.2]},
        "models": {"stump": None, "svm_rbf": {"grid": {}}},
    },
}


def config(studies=STUDIES, **more):
    protocol = {"outer": {"folds": 3}, "inner": {"folds": 2}}
    return {"name": "tiny", "seed": 3, "protocol": protocol, "studies": studies, **more}


def only(label, **changes):
    return config({label: {**STUDIES[label], **changes}})


@contextmanager
def no_workers():
    """Run jobs in this process, which saves starting one. Yields the jobs that ran."""
    ran = []

    def run_jobs(jobs, _workers):
        for position, job in enumerate(jobs):
            ran.append(job)
            yield position, job.call(job.shared)

    with mock.patch.object(execute, "run_jobs", run_jobs):
        yield ran


def run(given, folder, **options):
    with no_workers():
        return ensembench.run(given, results=folder, **options)


def verify(folder, sample=None, tolerant=False):
    results = load_results(folder)
    plan = make_plan(reopen(results))
    with no_workers():
        how = (sample, 100, not sample, tolerant, Execution(), Progress())
        return verify_results(results, plan, *how)


def edit(folder, label, change, reseal=True):
    """Change a stored study, by default as a careful forger would."""
    [path] = folder.glob(f"studies/*-{label}.json")
    content = json.loads(path.read_bytes())
    change(content)
    for record in content["records"] if reseal else ():
        record["check"] = seal(record)
    path.write_text(json.dumps(content))


def from_yaml(folder, text):
    (folder / "c.yaml").write_text(text)
    return load_experiment(folder / "c.yaml")
