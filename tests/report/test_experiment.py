"""The numbers in an experiment's tables, and the truth of its sentences."""

import pandas as pd
import pytest
from report.synthetic import write_experiment
from scipy import stats

from ensembench import load_results
from ensembench.core.errors import InputError
from ensembench.report import recommendation, style
from ensembench.report.chapter import Chapter
from ensembench.report.document import Figure, Paragraph, cells, plain
from ensembench.report.experiment import (
    ExperimentView,
    across,
    combining,
    confusion,
    focus,
    problems,
    protocol,
    sampling,
    scores,
    sections,
    speed,
    within,
)
from ensembench.report.render import render
from ensembench.report.render.pictures import drawn
from ensembench.report.terminal import print_results


@pytest.fixture
def make(tmp_path):
    return lambda *name, **options: ExperimentView(write_experiment(tmp_path, *name, **options))


def texts(table):
    rows = [[plain(cell.text) for cell in cells(row)] for row in [*table.rows, *table.footer]]
    frame = pd.DataFrame(rows, columns=[plain(column.header) for column in table.columns])
    return frame.set_index(list(frame.columns[: table.stub]))


def test_the_main_table(make):
    experiment = make(skill={"tree": 0.6, "logistic": 0.8, "random_forest": 0.801})
    table = scores.score_table(experiment)
    shown = texts(table)
    assert list(shown.index) == ["43.00% d2", "44.00% d1", "45.00% d0", "Mean", "Average Rank"]
    grouped = experiment.results.scores.groupby(["dataset", "model"])["accuracy"]
    mean, std = 100 * grouped.mean().unstack(), 100 * grouped.std(ddof=0).unstack()
    assert shown.at["44.00% d1", "tree"] == f"{mean.tree.d1:.1f} ± {std.tree.d1:.1f}"
    assert shown.at["Mean", "tree"] == f"{mean.tree.mean():.1f} ± {std.tree.mean():.1f}"
    assert shown.at["Average Rank", "tree"] == "3.00"
    marks = dict(zip(shown.columns, [(c.bold, c.mark) for c in table.rows[0][1:]], strict=True))
    best, second, last = mean.loc["d2"].sort_values(ascending=False).index
    assert marks == {best: (True, ""), second: (False, "†"), last: (False, "")}
    assert texts(confusion.counts_table(experiment)).iloc[0, 0] == "25.0/10.0/5.0/60.0"


def test_a_failed_split_leaves_no_score_and_is_named(make):
    experiment = make(datasets=4, failed=[("d1", "tree", 3)])
    table = scores.score_table(experiment)
    assert texts(table).at["44.00% d1", "tree"] == "failed"
    assert "last two rows leave out the dataset d1" in table.note
    assert "leave out the dataset d1" in across.findings(experiment)
    assert problems.findings(experiment) == ["No score (failed): tree on d1."]
    assert (
        texts(problems.failure_table(experiment)).at["tree", "Reason"] == "ValueError: no_fit & co"
    )


@pytest.mark.parametrize(("good", "bad"), [("tree", "logistic"), ("logistic", "tree")])
@pytest.mark.parametrize(("datasets", "module"), [(1, within), (8, across)])
def test_the_prose_follows_the_results(make, good, bad, datasets, module):
    text = module.findings(make(skill={good: 0.9, bad: 0.7}, datasets=datasets))
    assert f"{good} is significantly better than {bad}" in text


def test_the_prose_says_when_nothing_can_be_concluded(make):
    assert "cannot reject, whatever the scores" in across.findings(make(datasets=4))
    assert "One split allows no test" in within.findings(make(datasets=1, splits=1))
    nothing = make(datasets=1, skill={"majority": 0.55, "tree": 0.551})
    assert (
        "No model is shown to beat the best guess" in dict(recommendation.lines(nothing))["Caution"]
    )


def test_combining(make):
    skill = {"tree": 0.7, "logistic": 0.8, "random_forest": 0.75, "voting": 0.76, "stacking": 0.78}
    experiment = make(skill=skill, datasets=10, noise=0.001)
    table = combining.combining_table(experiment)
    assert texts(table)[["Difference", "Verdict"]].apply(tuple, axis=1).to_dict() == {
        ("random_forest", "tree"): ("+5.0", "better"),
        ("voting", "best voter"): ("−4.0", "worse"),
        ("stacking", "voting"): ("+2.0", "better"),
        ("stacking", "best voter"): ("−2.0", "worse"),
    }
    assert "hindsight" in table.note
    assert "not considered: knn" in table.note
    assert combining.findings(make(skill={"random_forest": 0.8})) == ""


def test_focus_is_the_configs_or_else_each_custom_model(make):
    skill = {"tree": 0.6, "logistic": 0.9, "mine": 0.75, "yours": 0.7}
    assert focus.models(make(skill=skill, custom=["mine", "yours"])) == ["mine", "yours"]
    experiment = make(skill=skill, custom=["mine"], focus="yours", datasets=1)
    assert focus.models(experiment) == ["yours"]
    assert "better than tree; it is significantly worse than logistic and mine" in focus.findings(
        experiment, "yours"
    )


def test_sampling(make):
    strategies = {"none": 0, "class_weight": -0.02, "smote": 0.03, "threshold": 0.05}
    experiment = make(
        skill={"knn": 0.5, "tree": 0.6},
        strategies=strategies,
        datasets=9,
        noise=0.0005,
        not_applicable=[("knn", "class_weight")],
    )
    means = experiment.results.scores.groupby(["model", "strategy", "dataset"])["accuracy"].mean()
    expected = stats.wilcoxon(means["tree", "smote"], means["tree", "none"]).pvalue
    assert sampling.gains(experiment)["tree", "smote"].p_holm == pytest.approx(3 * expected)
    shown = texts(sampling.treatment_table(experiment))
    assert list(shown["knn"]) == ["50.0", "n/a", "55.0", "53.0"]
    assert sampling.gain_findings(experiment)[0].startswith("tree gains most from threshold (+5.0")
    assert "The loss is significant with class_weight" in sampling.gain_findings(experiment)[0]
    assert "better in none, and significantly worse in 2" in sampling.threshold_findings(experiment)
    assert "run under no treatment, " in protocol.protocol_text(experiment)
    assert problems.findings(experiment) == [
        "knn was not run with class_weight: it takes no weights."
    ]


def test_the_frontier_holds_what_no_faster_model_beats(make):
    results = make(skill={"majority": 0.5, "tree": 0.7, "knn": 0.75, "logistic": 0.8}).results
    results.timings["fit_seconds"] = results.timings["model"].map(
        {"majority": 0, "tree": 1, "logistic": 2, "knn": 3}
    )
    assert list(speed.frontier(ExperimentView(results)).index) == ["tree", "logistic"]


def test_models_stand_in_the_configs_order_with_the_focus_first(make):
    assert make(focus="random_forest").models == ["random_forest", "tree", "logistic"]


@pytest.mark.slow
def test_a_choice_of_models_strategy_metric_and_names(make):
    view = make(strategies={"none": 0, "threshold": 0.1})
    chosen = view.select(
        models=["tree", "logistic"], strategies=["threshold"], names={"tree": "CART"}, metric="f1"
    )
    table = scores.score_table(chosen, std=False)
    shown, rows = texts(table), view.results.scores.query("strategy == 'threshold'")
    assert list(shown.columns) == ["CART", "logistic"]
    assert shown.at["Mean", "CART"] == f"{100 * rows[rows['model'] == 'tree']['f1'].mean():.1f}"
    assert list(shown.loc["Average Rank"]) == ["2.00", "1.00"]
    assert table.key != scores.score_table(view, "f1", std=False).key
    assert {"scores", "ranks", "scores--mcc"} < set(sections.exhibits(chosen))
    with pytest.raises(InputError, match=r"no model 'tre'.*tree"):
        view.select(models=["tre"])
    with pytest.raises(InputError, match="would have one name"):
        scores.score_table(view.select(names={"tree": "logistic"}))


def test_long_class_names_stand_once_and_whole_in_a_confusion_matrix(make):
    view = make(datasets=1)
    labels = [f"Needs urgent follow-up by the regional team (priority {n})" for n in (1, 2)]
    view.results.manifest["labels"] = {"d0": labels}
    shown = texts(confusion.matrix_table(view, "d0", "tree"))
    assert list(shown.columns) == ["1", "2", "Recall (%)"]
    assert list(shown.index) == [f"{n}.\xa0{label}" for n, label in enumerate(labels, 1)]


@pytest.mark.parametrize(
    ("ticks", "expected"),
    [
        ([0, 5e5, 1e6], ["0", "0.5M", "1M"]),
        ([-25_000, 0, 25_000], ["−25,000", "0", "25,000"]),
        ([2e-6, 4e-6], ["2×10⁻⁶", "4×10⁻⁶"]),
        ([250_000, 500_000], ["250k", "500k"]),
        ([2019, 2020], ["2019", "2020"]),
    ],
)
def test_a_tick_needs_no_factor_in_a_corner(ticks, expected):
    figure = Figure("f", "", lambda canvas: canvas.subplots().plot(ticks, ticks), (2, 1))
    with drawn(figure) as canvas:
        canvas.axes[0].set_xticks(ticks)
        assert [label.get_text() for label in canvas.axes[0].get_xticklabels()] == expected


def test_a_label_keeps_its_look_and_shares_it_with_none():
    forest = {"use": "random_forest", "color": style.GREEN, "marker": "o"}
    looks = style.looks(
        {"deep": forest, "random_forest": forest, **{f"m{i}": {} for i in range(40)}}
    )
    assert looks["random_forest"] == {"color": style.GREEN, "marker": "o"}
    assert len({tuple(look.values()) for look in looks.values()}) == len(looks)


def test_metrics_that_the_first_format_lacks_are_shown_as_missing(make):
    view = make()
    assert set(texts(scores.metrics_table(view))["Log loss"]) == {"–"}
    assert "Log loss" not in scores.score_tables(view).tables


def test_tests_that_cannot_reject_give_no_verdict(make):
    table = combining.combining_table(make(datasets=4))
    assert list(texts(table)["Verdict"]) == ["no power"]


EVERY_SPLIT = [(d, m, 0) for d in ("d0", "d1") for m in ("tree", "logistic", "random_forest")]


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"datasets": 1, "skill": {"tree": 0.7}},
        {"datasets": 3, "skill": {"majority": 0.7}},
        {"datasets": 1, "splits": 1, "strategies": {"smote": 0, "threshold": 0.1}},
        {"datasets": 2, "splits": 1},
        {"datasets": 1, "noise": 0, "skill": {"tree": 0.7, "random_forest": 0.7}},
        {"datasets": 7, "noise": 0, "skill": {"tree": 0.7, "random_forest": 0.7}},
        {"datasets": 1, "failed": EVERY_SPLIT, "focus": "tree"},
        {"datasets": 2, "failed": EVERY_SPLIT, "strategies": {"none": 0, "smote": 0}},
        {"datasets": 2, "failed": EVERY_SPLIT[:4], "strategies": {"none": 0, "smote": 0}},
    ],
)
def test_degenerate_experiments_are_reported(make, capsys, options):
    results = make(**options).results
    print_results(results)
    document = Chapter(results).document
    prose = [plain(block.text) for block in document.blocks if isinstance(block, Paragraph)]
    words = " ".join([capsys.readouterr().out, document.abstract, *prose]).lower()
    assert not {"nan", "inf", "nan%"} & {word.strip("(),.") for word in words.split()}
    assert render(document)[0].startswith(b"%PDF")


def test_exports_that_disagree_are_refused(make):
    folder = make().results.folder
    lines = (folder / "scores.csv").read_text().splitlines(keepends=True)
    (folder / "scores.csv").write_text("".join([*lines, lines[-1]]))
    with pytest.raises(InputError, match="two rows for one split"):
        ExperimentView(load_results(folder))
