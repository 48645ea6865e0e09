"""The parts of the report that need predictions, inner scores or a search's trials."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import make_classification
from sklearn.metrics import confusion_matrix

from ensembench.cli.stats import command as stats
from ensembench.report import recommendation
from ensembench.report.chapter import Chapter
from ensembench.report.document import Document
from ensembench.report.experiment import (
    confusion,
    leaderboard,
    scores,
    sections,
    tuning,
)
from ensembench.report.render import render
from ensembench.report.terminal import print_results
from report import real

pytestmark = pytest.mark.slow

MODELS = {
    "random_forest": {"search": {"trials": 1}, "params": {"n_estimators": 5}},
    "logistic": {"search": {"trials": 3}},
    "naive_bayes": {"grid": {"var_smoothing": [10, 100, 1000]}},
}


def table(folder, name, weights, **settings):
    X, y = make_classification(
        240, 5, n_informative=3, n_classes=len(weights), weights=weights, random_state=len(name)
    )
    frame = (
        pd.DataFrame(X).add_prefix("x").assign(day=range(len(y)), y=np.array(["<a>", "b$", "c"])[y])
    )
    frame.to_csv(folder / f"{name}.csv", index=False)
    settings |= {"positive": "b$"} if len(weights) == 2 else {}
    settings |= {} if "time" in settings else {"drop": ["day"]}
    return {"path": str(folder / f"{name}.csv"), "target": "y", **settings}


def run(folder, **config):
    return real.run(folder, models=MODELS, ensemble="greedy", **config)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    kinds = {"a": [0.8, 0.2], "bb": [0.85, 0.15], "ccc": [0.4, 0.3, 0.3]}
    return run(folder, metric="log_loss", datasets=[table(folder, *kind) for kind in kinds.items()])


@pytest.fixture(scope="module")
def one(tmp_path_factory):
    folder = tmp_path_factory.mktemp("one")
    data = table(folder, "loans", [0.75, 0.25], time="day")
    return run(
        folder, metric="cost", costs={"fp": 1, "fn": 5}, strategies=["threshold"], datasets=[data]
    )


def test_the_lowest_loss_leads_everywhere(many):
    means = many.results.scores.groupby(["dataset", "model"])["log_loss"].mean().unstack()
    shown = scores.score_table(many)
    for dataset, row in zip(many.datasets, shown.rows, strict=True):
        bold = [name for name, cell in zip(many.methods, row[1:], strict=True) if cell.bold]
        assert means.loc[dataset].idxmin() in bold
        assert row[1].text.startswith(f"{means.at[dataset, 'random_forest']:.3f} ± ")
    assert list(many.methods) == [*MODELS, "ensemble"]
    ranks = means.rank(axis=1).mean().to_dict()
    assert many.ranking.average_ranks.to_dict() == pytest.approx(ranks)
    printed = CliRunner().invoke(stats, [str(many.results.folder / "scores.csv"), "--json"]).stdout
    assert json.loads(printed)["ranks"] == pytest.approx(ranks)


def test_the_leaderboard_rates_each_stage_that_a_model_has(many):
    rated = leaderboard.standing(many)
    assert set(rated.index) == {
        ("random_forest", "default"),
        *(("logistic", stage) for stage in tuning.STAGES),
        ("naive_bayes", "tuned"),
        ("ensemble", "ensembled"),
    }
    assert rated.at[("random_forest", "default"), "elo"] == pytest.approx(1000)
    assert rated.at[("naive_bayes", "tuned"), "elo"] < rated.at[("logistic", "tuned"), "elo"]
    seconds = many.results.timings.query("model == 'logistic'").groupby("dataset")["total_seconds"]
    expected = np.exp(np.log(seconds.mean()).mean())
    assert rated.at[("logistic", "tuned"), "seconds"] == pytest.approx(expected, rel=0.1)
    assert leaderboard.subsets(many) == {"imbalanced": ["bb", "a"]}
    assert set(leaderboard.standing(many, ["a", "ccc"])["datasets"]) == {2}


def test_the_last_trial_of_the_budget_is_the_models_score(many):
    means, _ = tuning.budget_means(many)
    assert means.at[("logistic", 3), "tuned"] == pytest.approx(many.cells().mean["logistic"].mean())


def test_an_edge_is_named_in_the_terminal(many, capsys):
    print_results(many.results)
    assert "naive_bayes’s lowest var_smoothing (10, in 100%" in " ".join(
        capsys.readouterr().out.split()
    )


def test_a_confusion_matrix_counts_the_predictions(many):
    rows = many.results.predictions("ccc", "logistic")
    shown = confusion.matrix_table(many, "ccc", "logistic")
    counts = [[int(cell.text) for cell in row[1:-1]] for row in shown.rows]
    assert counts == confusion_matrix(rows["y_true"], rows["y_pred"]).tolist()


def test_the_nested_score_picks_by_the_inner_score(one):
    rows = one.results.scores.merge(one.results.details).sort_values("inner_score")
    best = rows[rows["inner_score"] == rows.groupby("split")["inner_score"].transform("min")]
    values, _ = recommendation.nested_scores(one)
    assert [v in set(best.loc[best["split"] == i, "cost"]) for i, v in enumerate(values)] == [
        True
    ] * 3


def test_the_answer_gives_a_probability_and_the_limits_of_time_ordered_folds(one):
    said = " ".join(text for _, text in recommendation.lines(one))
    assert "threshold is a probability of 0." in said
    assert "successive periods" in said


def test_every_part_is_drawn(one, many):
    assert {"elo", "pareto", "budget", "elo-subsets", "confusion-matrix--ccc"} < set(
        sections.exhibits(many)
    )
    assert {"curves", "threshold-curve", "stages"} < set(sections.exhibits(one))
    multiclass = Document("", sections.sections(many.select(datasets=["ccc"])))
    for document in (Chapter(many.results).document, multiclass):
        assert render(document)[0].startswith(b"%PDF")
