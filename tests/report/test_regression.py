"""The report of a quantity, checked against its predictions."""

import re

import numpy as np
import pandas as pd
import pytest
from report.real import run, saved
from report.test_experiment import texts
from scipy import stats

from ensembench.report import notebook
from ensembench.report.chapter import Chapter
from ensembench.report.experiment import focus, intervals, scores, sections, tuning
from ensembench.report.recommendation import recommend
from ensembench.report.render import render
from ensembench.report.summary import summary_markdown
from ensembench.report.terminal import print_results

pytestmark = pytest.mark.slow

MODELS = {"mean": {}, "linear": {"search": {"trials": 3}}, "stump": {}}


def homes(seed, factor=1.0):
    random = np.random.default_rng(seed)
    area, age = random.uniform(30, 200, 240).round(1), random.uniform(0, 90, 240).round(1)
    price = factor * (3 * area - 2 * age + 300 + random.normal(0, 40, 240))
    return pd.DataFrame({"area": area, "age": age, "price": price})


@pytest.fixture(scope="module")
def one(tmp_path_factory):
    folder, frame = tmp_path_factory.mktemp("one"), homes(0, 5_000)
    frame = frame.assign(price=frame["price"].map("${:,.0f}".format), day=range(len(frame)))
    data = saved(frame, folder / "homes.csv", target="price", time="day")
    return run(folder, datasets=[data], models=MODELS, importance=True)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder, factors = tmp_path_factory.mktemp("many"), {"big": 1e6, "plain": 1, "tiny": 1e-6}
    datasets = [
        saved(homes(seed, factor), folder / f"{name}.csv", target="price")
        for seed, (name, factor) in enumerate(factors.items())
    ]
    return run(folder, datasets=datasets, models=MODELS, focus="linear")


def test_the_recommendation_says_how_far_off_in_the_targets_unit(one):
    rows, said = one.results.predictions(model="linear"), dict(recommend(one.results).lines)
    misses = (rows["y_true"] - rows["y_pred"]).abs()
    mean, _, half, most = (
        float(text.replace(",", "")) for text in re.findall(r"\$([\d,]+\d)", said["Typical error"])
    )
    expected = misses.groupby(rows["split"]).mean().mean(), *misses.quantile([0.5, 0.9])
    assert (mean, half, most) == pytest.approx(expected, rel=0.006)
    held = rows["y_true"].between(rows["lower"], rows["upper"]).groupby(rows["split"]).mean()
    assert f"it did so {100 * held.mean():.0f} times" in said["Intervals"]
    assert re.search(f"nothing promises .* held {100 * held.iloc[-1]:.0f} times", said["Intervals"])


def test_coverage_and_width_by_size_of_prediction(one):
    rows = one.results.predictions(model="linear")
    third = rows.groupby("split")["y_pred"].transform(lambda x: pd.qcut(x, 3, labels=False))
    rows["coverage"] = rows["y_true"].between(rows["lower"], rows["upper"])
    rows["width"] = rows["upper"] - rows["lower"]
    expected = rows.groupby(third)[["coverage", "width"]].mean().to_numpy()
    assert intervals.by_size(one, "linear").to_numpy() == pytest.approx(expected, rel=1e-4)


def test_effects_and_axes_are_in_the_targets_unit(one):
    page = summary_markdown(one.results, "homes", "linear", "none")
    assert re.search(r"\*\*area\*\*: as it goes .* “price” rises from \\\$[\d,]+ to", page)
    assert re.search(r"\*\*age\*\*: as it goes .* falls", page)
    left, _ = notebook.figures(one.results)["residuals"].axes
    assert left.get_xlabel() == "True ($)"
    assert all(re.fullmatch(r"0|[\d.]+M", tick.get_text()) for tick in left.get_xticklabels())
    assert left.xaxis.get_offset_text().get_text() == ""


def test_no_raw_error_is_averaged_or_subtracted_across_datasets(many):
    rmse = many.results.scores.groupby(["dataset", "model"])["rmse"].mean().unstack()
    behind = 100 * (1 - rmse.rdiv(rmse.min(axis=1), axis=0)).mean()
    shown = texts(scores.score_table(many))
    assert shown.loc["Behind Best (%)"].to_dict() == behind.map("{:.1f}".format).to_dict()
    for dataset in rmse.index:
        mean = float(shown.at[dataset, "linear"].split()[0].replace(",", ""))
        assert mean == pytest.approx(rmse.at[dataset, "linear"], rel=0.01)
    against_stump = focus.comparisons(many, "linear")[1]
    assert against_stump.p == stats.wilcoxon(np.log(rmse["linear"] / rmse["stump"])).pvalue
    difference = texts(focus.focus_table(many, "linear")).at["stump", "Difference"]
    assert difference == f"−{behind['stump']:.1f}"
    assert tuning.budget_means(many)[0].at[("linear", 3), "tuned"] == pytest.approx(0, abs=1e-6)
    tables = notebook.tables(many.results)
    for name in ("ranks", "metrics", "stages", "intervals"):
        assert tables[name].select_dtypes("number").abs().max().max() < 200, name


@pytest.mark.parametrize("kind", ["one", "many"])
def test_every_part_is_drawn_and_none_speaks_of_classes(kind, request, capsys):
    view = request.getfixturevalue(kind)
    assert {"residuals", "intervals", "coverage"} < set(sections.exhibits(view))
    print_results(view.results)
    pdf, page = render(Chapter(view.results).document)
    assert pdf.startswith(b"%PDF")
    body = re.sub(r"<img .*?'></div>|<.*?>", " ", page.decode().split("main>")[1])
    words = f"{body} {capsys.readouterr().out} {recommend(view.results)}".lower()
    assert not re.findall(r"\b(?:nan|inf|class(?:es)?|minority|stratified|probabilit\w+)\b", words)
