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
from ensembench.report import significance, style
from ensembench.report import wording as w
from ensembench.report.diagram import wrapped
from ensembench.report.document import FULL_WIDTH, ByMetric, Cell, Column, Figure, Table
from ensembench.report.experiment.scores import by_metric
from ensembench.report.experiment.view import ExperimentView
from ensembench.report.scale import Scale

Tests: TypeAlias = dict[tuple[str, str], Difference]  # by model and strategy

_NOT_RESAMPLING = ("none", "class_weight", "threshold", "calibrated")
_SIGNIFICANT = "*"


def _first_using(view: ExperimentView, use: str) -> str | None:
    return next((s for s in view.strategies if view.strategy_use(s) == use), None)


def _against(
    view: ExperimentView, reference: str | None, others: Sequence[str], metric: str | None
) -> Tests:
    found: Tests = {}
    names = view.names
    for model in view.models:
        if reference is not None and (model, reference) in names:
            treated = [(model, s) for s in others if s != reference and (model, s) in names]
            pairs = [(names[pair], names[model, reference]) for pair in treated]
            found |= zip(treated, view.cells(metric).compare(pairs), strict=True)
    return found


def gains(view: ExperimentView, metric: str | None = None) -> Tests:
    """Each treatment minus no treatment. Empty unless both were run."""
    return _against(view, _first_using(view, "none"), view.strategies, metric)


def against_threshold(view: ExperimentView, metric: str | None = None) -> Tests:
    """Each resampler minus the moved threshold. Empty unless both were run."""
    resamplers = [s for s in view.strategies if view.strategy_use(s) not in _NOT_RESAMPLING]
    return _against(view, _first_using(view, "threshold"), resamplers, metric)


def treatment_table(view: ExperimentView, metric: str | None = None) -> Table:
    """Strategies × models. A model's means are over the datasets where all of them finished."""
    scale = view.scale(metric)
    tests, table = gains(view, metric), view.cells(metric).mean
    columns, partial = [], []
    for model in view.models:
        mine = {s: name for (m, s), name in view.names.items() if m == model}
        scores = table[list(mine.values())].dropna(how="all", axis="columns").dropna()
        means = scores.mean().reindex(list(mine.values()))
        if 0 < len(scores) < len(table):
            partial.append(f"{model} ({len(scores)})")
        best = highest(scale.metric.sign * means)
        column = {s: Cell("n/a") for s in view.strategies}
        for strategy, name in mine.items():
            test = tests.get((model, strategy))
            mark = "+" if test and test.better else "−" if test and test.worse else ""
            column[strategy] = Cell(scale.score(means[name]), name in best, mark, means[name])
        columns.append(column)
    over = view.splits_text if view.single else w.count(len(table), "dataset")
    note = w.sentences(
        "Bold: the model’s best.",
        f"+ and −: significantly better or worse than no treatment ({view.test_text} within "
        "each model, 5%)."
        if tests
        else "",
        f"Missing scores leave fewer datasets for {w.listing(partial)}." if partial else "",
    )
    return Table(
        view.key("treatments", metric=metric),
        f"Mean test {scale.label} over {over}, by treatment of imbalance.",
        [Column("Strategy", "left"), *(Column(view.shown(m)) for m in view.models)],
        [[Cell(s), *(column[s] for column in columns)] for s in view.strategies],
        note=note,
    )


def treatment_tables(view: ExperimentView) -> ByMetric:
    return by_metric(view, treatment_table)


def _test_table(view: ExperimentView, tests: Tests, stem: str, question: str) -> Table:
    scale = view.scale()
    return Table(
        view.key(stem),
        f"{question}, in {scale.differences}: {view.test_text} within each model, 5%.",
        [Column("Model", "left"), Column("Strategy", "left"), *significance.COLUMNS],
        [
            [Cell(view.shown(m)), Cell(s), *significance.cells(test, scale)]
            for (m, s), test in tests.items()
        ],
        note=f"W/T/L: {view.units} won, tied and lost.",
        stub=2,
    )


def gain_table(view: ExperimentView) -> Table:
    question = "Which treatment helps which model? Each treatment minus none"
    return _test_table(view, gains(view), "gains", question)


def threshold_table(view: ExperimentView) -> Table:
    question = "Does resampling beat moving the threshold? Each resampler minus the moved threshold"
    return _test_table(view, against_threshold(view), "threshold", question)


def _heatmap(
    key: str, caption: str, gain: pd.DataFrame, starred: set[tuple[str, str]], scale: Scale
) -> Figure:
    rows, columns = [wrapped(r) for r in gain.index], [wrapped(c, 1.1) for c in gain.columns]
    limit = max(10.0 ** (1 - scale.digits), scale.factor * gain.abs().fillna(0).to_numpy().max())
    colours = style.reversed_if(scale.metric.lower_is_better, style.DIVERGING)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        values = scale.factor * gain.to_numpy(float)
        mesh = axes.pcolormesh(values, cmap=colours, vmin=-limit, vmax=limit, ec="white", lw=0.5)
        for (i, j), value in np.ndenumerate(values):
            star = _SIGNIFICANT if (gain.index[i], gain.columns[j]) in starred else ""
            colour = "white" if abs(value) > 0.62 * limit else "black"
            text = scale.difference(float(value) / scale.factor) + star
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
        canvas.colorbar(
            mesh, label=f"Change{scale.unit_of_change}", aspect=12 + len(rows)
        ).outline.set_visible(False)

    lines = max(row.count("\n") + 1 for row in rows)
    width = min(FULL_WIDTH, 2.6 + 0.55 * len(columns))
    height = min(8.3, max(1.9, 0.9 + len(rows) * (0.07 + 0.12 * lines)))
    return Figure(key, caption, draw, (width, height))


def heatmap(view: ExperimentView) -> Figure:
    """Models × treatments, for an experiment that has `gains`."""
    tests = gains(view)
    gain = pd.Series({pair: test.mean for pair, test in tests.items()}).unstack()
    gain = gain.loc[
        [m for m in view.models if m in gain.index],
        [s for s in view.strategies if s in gain.columns],
    ]
    caption = (
        f"What each treatment adds to each model’s mean {view.metric_title}, against no "
        f"treatment. {_SIGNIFICANT} Significant ({view.test_text} within each model, 5%)."
    )
    starred = {pair for pair, test in tests.items() if test.significant}
    return _heatmap(view.key("heatmap"), caption, gain, starred, view.scale())


def gains_by_dataset(view: ExperimentView) -> pd.DataFrame:
    """Datasets × treatments: the mean gain of the models that take the treatment."""
    means, tests = view.cells().mean, gains(view)
    columns = {}
    for strategy in view.strategies:
        if mine := [
            means[d.first] - means[d.second] for (_, s), d in tests.items() if s == strategy
        ]:
            columns[strategy] = sum(mine) / len(mine)
    return pd.DataFrame(columns)


def dataset_heatmap(view: ExperimentView) -> Figure:
    gain = gains_by_dataset(view).iloc[:40].rename(index=view.row_label)
    caption = (
        f"What each treatment adds to {view.metric_title} on the {len(gain)} datasets with "
        "the rarest minority class, as a mean over the models."
        if len(gain) < len(view.datasets)
        else f"What each treatment adds to {view.metric_title} on each dataset, as a mean "
        "over the models. The rarest minority class is at the top."
    )
    return _heatmap(view.key("heatmap-datasets"), caption, gain, set(), view.scale())


def _known(tests: Tests, model: str) -> dict[str, Difference]:
    return {strategy: test for (m, strategy), test in tests.items() if m == model and test.n}


def gain_findings(view: ExperimentView) -> list[str]:
    """A sentence for each model."""
    tests = gains(view)
    no_power = significance.no_power(tests.values(), view.units)
    said = []
    for model in view.models:
        if mine := _known(tests, model):
            top = max(mine, key=lambda strategy: mine[strategy].gain)
            effects = {
                "gain": [s for s, test in mine.items() if test.better],
                "loss": [s for s, test in mine.items() if test.worse],
            }
            verdict = " ".join(
                f"The {effect} is significant with {w.listing(names)}."
                for effect, names in effects.items()
                if names
            )
            if mine[top].gain > 0:
                evidence = significance.evidence(mine[top], view.scale())
                lead = f"{model} gains most from {top} ({evidence})."
            else:
                lead = f"No treatment improves the mean {view.metric_title} of {model}."
            said.append(
                w.sentences(lead, verdict or ("" if no_power else "No change is significant."))
            )
    return [*said, no_power] if said and no_power else said


def threshold_findings(view: ExperimentView) -> str:
    tests = against_threshold(view)
    known = [test for test in tests.values() if test.n]
    if not known:
        return ""

    def verdict(word: str, found: list[Difference]) -> str:
        names = f" ({w.listing((test.first for test in found), 6)})" if found else ""
        return f"significantly {word} in {len(found) or 'none'}{names}"

    low, high = min(test.mean for test in known), max(test.mean for test in known)
    scale = view.scale()
    span = " to ".join(dict.fromkeys(map(scale.difference, (low, high))))
    return w.sentences(
        f"Resampling has a better mean {view.metric_title} than simply moving the threshold "
        f"in {sum(test.gain > 0 for test in known)} of {w.count(len(known), 'comparison')} "
        f"({span}{' points' if scale.percent else ''}).",
        significance.no_power(tests.values(), view.units)
        or f"It is {verdict('better', [d for d in known if d.better])}, and "
        f"{verdict('worse', [d for d in known if d.worse])}.",
    )
