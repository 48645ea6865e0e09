"""What a released version stored must open whole in every later one."""

import shutil
from pathlib import Path

import pytest

from ensembench import load_results
from ensembench.cli import main
from ensembench.config.load import load_experiment
from ensembench.runner.plan import make_plan

RELEASES = sorted((Path(__file__).parent / "stored").glob("format-*"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "project")


def test_the_exports_and_the_store_open(stored):
    results = load_results(stored / "results" / "sample")
    assert (len(results.scores), len(results.inner_cv), len(results.datasets)) == (8, 16, 1)
    assert set(results.params["C"].dropna()) <= {0.1, 1}
    rows = results.predictions()
    right = (rows["y_true"] == rows["y_pred"]).groupby(
        [rows[c] for c in ("model", "strategy", "split")]
    )
    assert right.mean().tolist() == pytest.approx(results.scores["accuracy"].tolist())


def test_the_stored_tasks_still_answer_to_their_config(stored):
    plan = make_plan(load_experiment(stored / "sample.yaml"))
    timings = load_results(stored / "results" / "sample").timings
    assert [task.key for task in plan.tasks] == timings["task"].tolist()


def test_the_report_is_drawn_from_them(stored):
    assert (
        main(["report", "--results", str(stored / "results"), "--report", str(stored / "r")]) == 0
    )
    assert (stored / "r" / "report.pdf").read_bytes().startswith(b"%PDF")
