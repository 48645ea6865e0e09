"""Which treatment of imbalance helps which model, and does resampling beat a moved threshold?

The tests of one model are one family for Holm's correction.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas

from ensembench.analysis.paired import Difference
from ensembench.analysis.ranks import highest
from ensembench.records import METRIC_TITLES
from ensembench.report import style, verdicts
from ensembench.report import wording as w
from ensembench.report.diagram import wrapped
from ensembench.report.document import FULL_WIDTH, ByMetric, Cell, Column, Figure, Table
from ensembench.report.experiment.combining import powerless
from ensembench.report.experiment.scores import table_key
from ensembench.report.experiment.view import Experiment

Tests: TypeAlias = dict[tuple[str, str], Difference]  # by model and strategy

_NOT_RESAMPLING = ("none", "class_weight", "threshold")
_SIGNIFICANT = "*"


def _first_using(experiment: Experiment, use: str) -> str | None:
    return next((s for s in experiment.strategies if experiment.strategy_use(s) == use), None)


def _against(
    experiment: Experiment, reference: str | None, others: Sequence[str], metric: str | None
) -> Tests:
    found: Tests = {}
    names = experiment.names
    for model in experiment.models:
        if reference is not None and (model, reference) in names:
            treated = [(model, s) for s in others if s != reference and (model, s) in names]
            pairs = [(names[pair], names[model, reference]) for pair in treated]
            found |= zip(treated, experiment.cells(metric).compare(pairs), strict=True)
    return found


def gains(experiment: Experiment, metric: str | None = None) -> Tests:
    """Each treatment minus no treatment. Empty unless both were run."""
    return _against(experiment, _first_using(experiment, "none"), experiment.strategies, metric)


def against_threshold(experiment: Experiment, metric: str | None = None) -> Tests:
    """Each resampler minus the moved threshold. Empty unless both were run."""
    resamplers = [
        s for s in experiment.strategies if experiment.strategy_use(s) not in _NOT_RESAMPLING
    ]
    return _against(experiment, _first_using(experiment, "threshold"), resamplers, metric)


def treatment_table(experiment: Experiment, metric: str | None = None) -> Table:
    """Strategies × models. A model's means are over the datasets where all of them finished."""
    metric = metric or experiment.metric
    tests, table = gains(experiment, metric), experiment.cells(metric).mean
    columns, partial = [], []
    for model in experiment.models:
        mine = {s: name for (m, s), name in experiment.names.items() if m == model}
        scores = table[list(mine.values())].dropna(how="all", axis="columns").dropna()
        means = scores.mean().reindex(list(mine.values()))
        if 0 < len(scores) < len(table):
            partial.append(f"{model} ({len(scores)})")
        best = highest(means)
        column = {s: Cell("n/a") for s in experiment.strategies}
        for strategy, name in mine.items():
            test = tests.get((model, strategy))
            mark = "+" if test and test.better else "−" if test and test.worse else ""
            column[strategy] = Cell(w.percent(means[name]), name in best, mark, means[name])
        columns.append(column)
    over = experiment.splits_text if experiment.single else w.count(len(table), "dataset")
    note = w.sentences(
        "Bold: the model’s highest.",
        f"+ and −: significantly better or worse than no treatment ({experiment.test_text} within "
        "each model, 5%)."
        if tests
        else "",
        f"Missing scores leave fewer datasets for {w.listing(partial)}." if partial else "",
    )
    return Table(
        table_key(experiment, "treatments", metric),
        f"Mean test {METRIC_TITLES[metric]} (%) over {over}, by treatment of imbalance.",
        [Column("Strategy", "left"), *map(Column, experiment.models)],
        [[Cell(s), *(column[s] for column in columns)] for s in experiment.strategies],
        note=note,
    )


def treatment_tables(experiment: Experiment) -> ByMetric:
    return ByMetric(
        {w.capital(METRIC_TITLES[m]): treatment_table(experiment, m) for m in experiment.metrics}
    )


def _test_table(experiment: Experiment, tests: Tests, stem: str, question: str) -> Table:
    return Table(
        experiment.key(stem),
        f"{question}, in points of mean {experiment.metric_title}: {experiment.test_text} within "
        "each model, 5%.",
        [Column("Model", "left"), Column("Strategy", "left"), *verdicts.COLUMNS],
        [[Cell(m), Cell(s), *verdicts.cells(test)] for (m, s), test in tests.items()],
        note=f"W/T/L: {experiment.units} won, tied and lost.",
        stub=2,
    )


def gain_table(experiment: Experiment) -> Table:
    question = "Which treatment helps which model? Each treatment minus none"
    return _test_table(experiment, gains(experiment), "gains", question)


def threshold_table(experiment: Experiment) -> Table:
    question = "Does resampling beat moving the threshold? Each resampler minus the moved threshold"
    return _test_table(experiment, against_threshold(experiment), "threshold", question)


def _heatmap(
    key: str, caption: str, gain: pd.DataFrame, starred: set[tuple[str, str]], unit: str
) -> Figure:
    rows, columns = [wrapped(r) for r in gain.index], [wrapped(c, 1.1) for c in gain.columns]
    limit = max(1.0, 100 * gain.abs().fillna(0).to_numpy().max())

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        values = 100 * gain.to_numpy(float)
        mesh = axes.pcolormesh(
            values, cmap=style.DIVERGING, vmin=-limit, vmax=limit, ec="white", lw=0.5
        )
        for (i, j), value in np.ndenumerate(values):
            star = _SIGNIFICANT * ((gain.index[i], gain.columns[j]) in starred)
            colour = "white" if abs(value) > 0.62 * limit else "black"
            text = w.fixed(float(value), sign="+") + star
            axes.text(
                j + 0.5,
                i + 0.5,
                text,
                color=colour,
                ha="center",
                va="center",
                fontsize=7,
                in_layout=False,
            )
        axes.set_xticks(
            np.arange(len(columns)) + 0.5, columns, rotation=30, ha="right", rotation_mode="anchor"
        )
        axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        canvas.colorbar(mesh, label=f"Points of {unit}", aspect=12 + len(rows)).outline.set_visible(
            False
        )

    lines = max(row.count("\n") + 1 for row in rows)
    width = min(FULL_WIDTH, 2.6 + 0.55 * len(columns))
    height = min(8.3, max(1.9, 0.9 + len(rows) * (0.07 + 0.12 * lines)))
    return Figure(key, caption, draw, (width, height))


def heatmap(experiment: Experiment) -> Figure:
    """Models × treatments, for an experiment that has `gains`."""
    tests = gains(experiment)
    gain = pd.Series({pair: test.mean for pair, test in tests.items()}).unstack()
    gain = gain.loc[
        [m for m in experiment.models if m in gain.index],
        [s for s in experiment.strategies if s in gain.columns],
    ]
    caption = (
        f"What each treatment adds to each model’s mean {experiment.metric_title}, against no "
        f"treatment. {_SIGNIFICANT} Significant ({experiment.test_text} within each model, 5%)."
    )
    starred = {pair for pair, test in tests.items() if test.significant}
    return _heatmap(experiment.key("heatmap"), caption, gain, starred, experiment.metric_title)


def gains_by_dataset(experiment: Experiment) -> pd.DataFrame:
    """Datasets × treatments: the mean gain of the models that take the treatment."""
    means, tests = experiment.cells().mean, gains(experiment)
    columns = {}
    for strategy in experiment.strategies:
        if mine := [
            means[d.first] - means[d.second] for (_, s), d in tests.items() if s == strategy
        ]:
            columns[strategy] = sum(mine) / len(mine)
    return pd.DataFrame(columns)


def dataset_heatmap(experiment: Experiment) -> Figure:
    gain = gains_by_dataset(experiment).iloc[:40].rename(index=experiment.row_label)
    caption = (
        f"What each treatment adds to {experiment.metric_title} on the {len(gain)} datasets with "
        "the rarest minority class, as a mean over the models."
        if len(gain) < len(experiment.datasets)
        else f"What each treatment adds to {experiment.metric_title} on each dataset, as a mean "
        "over the models. The rarest minority class is at the top."
    )
    return _heatmap(
        experiment.key("heatmap-datasets"), caption, gain, set(), experiment.metric_title
    )


def _known(tests: Tests, model: str) -> dict[str, Difference]:
    return {strategy: test for (m, strategy), test in tests.items() if m == model and test.n}


def _powerless(experiment: Experiment, tests: Tests) -> str:
    sizes = [len(_known(tests, model)) for model in experiment.models]
    return powerless(experiment, min(filter(None, sizes), default=0))


def gain_findings(experiment: Experiment) -> list[str]:
    """A sentence for each model."""
    tests = gains(experiment)
    no_power = _powerless(experiment, tests)
    said = []
    for model in experiment.models:
        if mine := _known(tests, model):
            top = max(mine, key=lambda strategy: mine[strategy].mean)
            effects = {
                "gain": [s for s, test in mine.items() if test.better],
                "loss": [s for s, test in mine.items() if test.worse],
            }
            verdict = " ".join(
                f"The {effect} is significant with {w.listing(names)}."
                for effect, names in effects.items()
                if names
            )
            if mine[top].mean > 0:
                lead = f"{model} gains most from {top} ({verdicts.evidence(mine[top])})."
            else:
                lead = f"No treatment raises the mean {experiment.metric_title} of {model}."
            said.append(
                w.sentences(lead, verdict or ("" if no_power else "No change is significant."))
            )
    return [*said, no_power] if said and no_power else said


def threshold_findings(experiment: Experiment) -> str:
    tests = against_threshold(experiment)
    known = [test for test in tests.values() if test.n]
    if not known:
        return ""

    def verdict(word: str, found: list[Difference]) -> str:
        names = f" ({w.listing((test.first for test in found), 6)})" if found else ""
        return f"significantly {word} in {len(found) or 'none'}{names}"

    low, high = min(test.mean for test in known), max(test.mean for test in known)
    span = w.points(low) if len(known) == 1 else f"{w.points(low)} to {w.points(high)}"
    return w.sentences(
        f"Resampling has a higher mean {experiment.metric_title} than simply moving the threshold "
        f"in {sum(test.mean > 0 for test in known)} of {w.count(len(known), 'comparison')} "
        f"({span} points).",
        _powerless(experiment, tests)
        or f"It is {verdict('better', [d for d in known if d.better])}, and "
        f"{verdict('worse', [d for d in known if d.worse])}.",
    )
