import re
import sys

import numpy as np
import pytest
from report.synthetic import AWKWARD, write_experiment
from scipy import stats

from ensembench.report.experiment import ExperimentView, speed
from ensembench.report.terminal import print_results


@pytest.mark.parametrize("columns", [60, None])
def test_every_number_is_whole_and_no_line_too_long(tmp_path, capsys, monkeypatch, columns):
    skill = {f"model_number_{i}": 0.5 + i / 50 for i in range(20)} | {"x" * 150: 0.6}
    results = write_experiment(tmp_path, skill=skill, datasets=2)
    if columns:
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("COLUMNS", str(columns))
    print_results(results)
    out = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)
    assert max(map(len, out.splitlines())) <= (columns or 120)
    for _, cell in results.scores.groupby(["dataset", "model"])["accuracy"]:
        assert f"{100 * cell.mean():.1f} ± {100 * cell.std(ddof=0):.1f}" in out
    assert "Friedman" in out


def test_names_are_text(tmp_path, capsys):
    skill = {AWKWARD: 0.9, "[red]:smile:": 0.8, "a\x1b[2Jb": 0.7}
    print_results(write_experiment(tmp_path, skill=skill, datasets=1))
    out = capsys.readouterr().out
    assert AWKWARD in out
    assert "[red]:smile:" in out
    assert "\x1b" not in out


def printed(capsys, results, *footer):
    print_results(results, footer)
    return " ".join(capsys.readouterr().out.split())


def test_one_dataset_ends_with_the_answer(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    skill = {"stump": 0.6, "tree": 0.798, "logistic": 0.797, "random_forest": 0.8}
    results = write_experiment(tmp_path / "results", skill=skill, datasets=1, noise=0)
    results.scores["accuracy"] += [0.01, -0.01] * 15 + [-0.01, 0.01] * 5
    before, answer = printed(capsys, results, "Report: here").split("Recommendation")
    assert before.endswith("Report: here ")
    margin = (
        100
        * stats.t.ppf(0.975, 9)
        * np.sqrt((1 / 10 + 20 / 80) * np.var([0.01, -0.01] * 5, ddof=1))
    )
    interval = f"{80 - margin:.1f} to {80 + margin:.1f}"
    assert f"Best: random_forest, with a mean accuracy of 80.0% (95% interval {interval})" in answer
    assert "Simplest: tree (79.8%) is not significantly worse" in answer
    assert re.search(r"Fastest: (tree|logistic) ", answer)
    assert answer.endswith(
        "Next: ensembench export results/trial -o trial.joblib "
        "ensembench predict trial.joblib NEW_ROWS.csv -o predictions.csv"
    )


def test_a_test_with_no_power_recommends_no_alternative(tmp_path, capsys):
    skill = {"stump": 0, "random_forest": 0}
    results = write_experiment(tmp_path, skill=skill, datasets=1, splits=5, noise=0, metric="f1")
    results.scores["f1"] = [0, 0.9, 0.8, 0.9, 0.0] + [0.8] * 5
    text = printed(capsys, results)
    assert text.count("†") == 1, "only the note has the mark"
    assert "Simplest: none can be named, since the test has no power against stump" in text
    assert "is not significantly worse" not in text


@pytest.mark.parametrize("cpu", ["an unknown CPU", "Another CPU"])
def test_against_stored_rivals_it_ends_with_the_users_place(tmp_path, capsys, cpu):
    skill = {"tree": 0.7, "random_forest": 0.9, "logistic": 0.6, "mine": 0.8}
    results = write_experiment(tmp_path, skill=skill, datasets=8)
    results.manifest["against"] = {"name": "board", "rivals": [*skill][:3], "cpu": cpu}
    assert printed(capsys, results, "Report: here").endswith(
        "mine is 2nd of 4 by average rank in accuracy (2.00) on 8 datasets. It significantly "
        "beats tree and logistic, and significantly loses to random_forest."
    )
    table = speed.time_table(ExperimentView(results))
    marked = {row[0].text for row in table.rows if row[2].mark}
    assert marked == (set(skill) - {"mine"} if cpu == "Another CPU" else set())
    assert ("another CPU (Another CPU)" in table.note) == bool(marked)


@pytest.mark.parametrize("datasets", [1, 8])
def test_a_ranking_by_auc_that_disagrees_is_told(tmp_path, capsys, datasets):
    skill = {"tree": 0.8, "lightgbm": 0.7}
    results = write_experiment(tmp_path, skill=skill, datasets=datasets, metric="f1")
    assert "disagrees" not in printed(capsys, results)
    results.scores["roc_auc"] = 1.5 - results.scores["roc_auc"]
    text = printed(capsys, results)
    assert re.search(
        r"ROC AUC disagrees: lightgbm comes first .* tree .*\), significantly worse", text
    )
    assert "Add the strategy `threshold`" in text
