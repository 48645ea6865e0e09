"""Sampling and cost-sensitive learning."""

import pandas as pd

from ensembench.report import names
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Heading, Paragraph, Table
from ensembench.report.experiment import Experiment, sampling
from ensembench.report.paper import phrases as p
from ensembench.report.paper.markup import paragraph, when
from ensembench.report.paper.study import RARE, Study

_EFFECTS = {
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "roc_auc": "AUC",
    "average_precision": "Average precision",
}


def treatments(study: Study) -> p.Blocks:
    experiment = study.experiments.get("sampling")
    if experiment is None or not (gains := _tested(sampling.gains(experiment))):
        return []
    table, heatmap = sampling.treatment_tables(experiment), sampling.heatmap(experiment)
    effects = _effects(experiment)
    effect_table, by_dataset = _effect_table(effects), sampling.dataset_heatmap(experiment)
    return [
        Heading("Sampling and cost-sensitive learning", 2, "sampling"),
        paragraph(
            f"""We crossed {p.number(len(effects))} of the treatments of [#treatments] with
            {p.names(experiment.models)}, on {len(experiment.datasets)} imbalanced datasets, and
            tuned the model anew under each.""",
            when(
                not any(s["grid"] or s["params"] for s in experiment.config["strategies"].values()),
                "The samplers keep their usual settings: even classes, and five neighbours.",
            ),
            f"""[#{table.key}] gives the scores and [#{heatmap.key}] the gains over no treatment.
            The tests on one model form a family.""",
        ),
        _by_model(experiment, gains),
        table,
        heatmap,
        _mechanism(effects, effect_table),
        effect_table,
        _by_rarity(experiment, by_dataset.key),
        by_dataset,
        _against_threshold(experiment),
    ]


def _tested(tests: sampling.Tests) -> sampling.Tests:
    return {pair: test for pair, test in tests.items() if test.n > 1}


def _by_model(experiment: Experiment, gains: sampling.Tests) -> Paragraph | None:
    said, top = [], {}
    for model in experiment.models:
        mine = {strategy: test for (m, strategy), test in gains.items() if m == model}
        if not mine:
            continue
        best = max(mine, key=lambda strategy: mine[strategy].mean)
        top[model] = mine[best].mean
        helps = [strategy for strategy, test in mine.items() if test.better]
        harms = [strategy for strategy, test in mine.items() if test.worse]
        opening = (
            f"{p.name(model)} gains most from {p.name(best)} {p.evidence(mine[best])}"
            if top[model] > 0
            else f"no treatment raises the mean of {p.name(model)}"
        )
        verdict = f"a significant gain comes with {p.names(helps)}"
        if not helps:
            verdict = "no gain is significant"
        elif top[model] > 0 and best not in helps:
            verdict = f"that is not significant, but {verdict}"
        harm = when(harms, f", and there is a significant loss with {p.names(harms)}")
        said.append(f"{opening}; {verdict}{harm}.")
    means = experiment.ranking.scores.mean()
    untreated = {m: means[m] for m in top if m in means}
    weakest_gains_most = (
        len(untreated) == len(top) > 1
        and max(top.values()) > p.POINT
        and min(untreated, key=untreated.__getitem__) == max(top, key=top.__getitem__)
    )
    return paragraph(
        "**Which treatment helps which model?**",
        *said,
        when(weakest_gains_most, "The model with the most to gain is the one that was weakest."),
    )


def _effects(experiment: Experiment) -> pd.DataFrame:
    """Treatments × metrics: the change from no treatment, as a mean over the models."""
    columns = {
        metric: pd.Series({pair: t.mean for pair, t in sampling.gains(experiment, metric).items()})
        for metric in _EFFECTS
    }
    return pd.DataFrame(columns).groupby(level=1, sort=False).mean().dropna()


def _effect_table(effects: pd.DataFrame) -> Table:
    return Table(
        names.key("paper", "treatment-effects"),
        "What each treatment changes, in points, as a mean over the models and the datasets.",
        [Column("Strategy", "left"), *map(Column, _EFFECTS.values())],
        [
            [str(strategy), *(Cell(w.points(value), sort=value) for value in row)]
            for strategy, row in effects.iterrows()
        ],
    )


def _mechanism(effects: pd.DataFrame, table: Table) -> Paragraph | None:
    mean = effects.mean()
    trade = mean["recall"] > p.POINT and mean["precision"] < 0
    ordering = effects["average_precision"]
    worst = effects["f1"].idxmin()
    return paragraph(
        f"""**What do the treatments change?** Averaged over all of them, recall
        {p.change(mean["recall"])} and precision {p.change(mean["precision"])} ([#{table.key}]).
        Average precision, which no threshold affects, changes by between
        {w.points(ordering.min())} and {w.points(ordering.max())} points.""",
        when(
            trade and ordering.max() < p.POINT,
            """So the treatments do not teach the models to order the rows better. They shift the
            boundary towards the negatives, and F1 rises only if the recall that is bought is worth
            the precision that is paid.""",
        ),
        when(
            worst == "undersample" and effects["precision"].idxmin() == worst,
            """Random undersampling has the lowest mean F1 and loses the most precision. It
            discards most of the negatives, the very rows that show where the boundary should
            stop.""",
        ),
    )


def _by_rarity(experiment: Experiment, figure: str) -> Paragraph | None:
    gain = sampling.gains_by_dataset(experiment).mean(axis="columns").dropna()
    rare = experiment.facts.loc[gain.index, "minority_share"] < RARE
    if rare.all() or not rare.any():
        return paragraph(f"[#{figure}] gives the gains on each dataset.")
    untreated = [name for (_, s), name in experiment.names.items() if s == "none"]
    before = experiment.cells().mean.loc[gain.index, untreated].mean(axis="columns")
    weak = before < before.median()
    by_score = ""
    if weak.any():
        by_score = f"""It {p.change(gain[weak].mean())} on the half of the datasets where the
            untreated models score lowest, and {p.change(gain[~weak].mean())} on the other half."""
        by_score += when(
            gain[weak].mean() > 2 * p.POINT and gain[~weak].mean() < p.POINT,
            """ A treatment is a remedy for a model that misses its positives, and should not be
            applied merely because the classes are uneven.""",
        )
    return paragraph(
        f"""**Where do they help?** [#{figure}] breaks the gains down by dataset. Averaged over
        treatments and models, F1 {p.change(gain[rare].mean())} on the
        {w.count(int(rare.sum()), "dataset")} with under {100 * RARE:.0f}% of positives, and
        {p.change(gain[~rare].mean())} on the rest.""",
        by_score,
    )


def _against_threshold(experiment: Experiment) -> Paragraph | None:
    tests = _tested(sampling.against_threshold(experiment))
    if not tests:
        return None

    def where(pairs: list[tuple[str, str]]) -> str:
        listed = w.listing((f"{p.name(s)} with {p.name(m)}" for m, s in pairs), 5)
        return f"{len(pairs)} ({listed})" if 0 < len(pairs) <= 4 else str(len(pairs) or "none")

    better = [pair for pair, test in tests.items() if test.better]
    worse = [pair for pair, test in tests.items() if test.worse]
    ahead = sum(test.mean > 0 for test in tests.values())
    return paragraph(
        f"""**Does resampling beat moving the threshold?** A resampler has the higher mean F1 in
        {p.share(ahead, len(tests), "pairs of a sampler and a model")}. It is significantly better
        in {where(better)}, and significantly worse in {where(worse)}
        ([#{sampling.threshold_table(experiment).key}]).""",
        when(
            not better,
            """We thus find no evidence that synthetic or repeated rows bring anything that a
            threshold does not. The threshold is also the simpler tool: it is tuned for the measure
            of interest, where making the classes even is an arbitrary target; it leaves the
            model’s probabilities intact; and it can be moved again, without refitting, when the
            costs change.""",
        ),
        when(
            better,
            """Where resampling wins, it does more than shift the scores, or else the threshold,
            which is estimated from few positives, is too noisy.""",
        ),
    )
