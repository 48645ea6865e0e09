"""The four gradient methods, and where RFF boosting wins and loses."""

import pandas as pd

from ensembench.analysis.ranks import ALPHA
from ensembench.report import ranks
from ensembench.report import wording as w
from ensembench.report.document import Heading, Paragraph
from ensembench.report.gradient import METHODS, GradientMethods
from ensembench.report.paper import phrases as p
from ensembench.report.paper.balanced import CLEAR
from ensembench.report.paper.markup import paragraph, when
from ensembench.report.paper.study import Study

_RFF = "rff_boost"
_TREES = [method for method in METHODS if method != _RFF]


def gradient_section(study: Study) -> p.Blocks:
    if (methods := study.gradient) is None:
        return []
    scores, summary, pairs = methods.score_table(), methods.summary_table(), methods.pairs_table()
    pooled = methods.pooled
    assert pooled.friedman is not None
    order = w.listing(f"{p.name(m)} ({rank:.2f})" for m, rank in pooled.average_ranks.items())
    victories = p.victories(pooled)
    return [
        Heading("The four gradient methods", 2, "gradient"),
        paragraph(
            f"""Gradient boosting, XGBoost, LightGBM and RFF boosting all build a sum of weak
            learners by descending a loss. [#{summary.key}] compares them on both groups, and
            [#{scores.key}] has every score. As accuracy and F1 cannot be pooled but wins can, the
            test over all {len(pooled.scores)} datasets is the sign test ([#{pairs.key}]). By
            average rank the order is {order}, and the ranks
            {"differ" if pooled.friedman.p < ALPHA else "do not differ"} significantly (Friedman’s
            {ranks.friedman_numbers(pooled.friedman)}).""",
            f"Over all the datasets, {'; '.join(victories)}."
            if victories
            else "Over all the datasets, no pair differs significantly.",
            _among_trees(methods),
            ranks.left_out_sentence(pooled),
        ),
        summary,
        pairs,
        _rff_against_trees(methods),
        _rff_against_svm(study),
    ]


def _among_trees(methods: GradientMethods) -> str:
    spreads = {
        group: (means := methods.rankings[group.name].scores[_TREES].mean()).max() - means.min()
        for group in methods.groups
    }
    said = w.listing(f"{p.size(gap)} of {group.metric_title}" for group, gap in spreads.items())
    alike = not any(
        pair.significant
        for ranking in (methods.pooled, *methods.rankings.values())
        for pair in ranking.pairs
        if _RFF not in (pair.first, pair.second)
    )
    return f"The means of the three tree boosters span {said}." + when(
        alike,
        """ They fit the same kind of model to the same loss, and nothing here gives a reason to
        choose among them by score.""",
    )


def _rff_against_trees(methods: GradientMethods) -> Paragraph | None:
    table = methods.pooled.scores
    gap = (table[_RFF] - table[_TREES].mean(axis="columns")).sort_values()
    wins, losses = gap[gap >= CLEAR][::-1][:4], gap[gap <= -CLEAR][:4]
    first = int((table[_RFF] > table[_TREES].max(axis="columns")).sum())
    last = int((table[_RFF] < table[_TREES].min(axis="columns")).sum())
    by_group = w.listing(
        f"{w.points(gap[gap.index.isin(group.datasets)].mean())} points of {group.metric_title} "
        f"on the {group.name} group"
        for group in methods.groups
    )
    return paragraph(
        f"""RFF boosting is the only one whose weak learner is not a tree. It is above all three
        tree boosters on {p.share(first, len(table), "datasets")}, and below all three on
        {last or "none"}. Its difference from their mean is {by_group}.""",
        when(len(wins), f"It gains most, in points, on {p.gaps(wins)}."),
        when(
            len(wins),
            """A wave varies along any direction of the space, and smoothly, so a few of them can
            follow an oblique or curved boundary that would take many splits.""",
        ),
        when(len(losses), f"It falls furthest behind on {p.gaps(losses)}."),
        when(
            len(losses),
            """The same property is a likely cause: every wave involves every feature, so it cannot
            ignore the irrelevant ones as a tree does, and a sharp threshold on one feature takes
            many waves to draw.""",
        ),
        _silent(methods, table[_RFF]),
        _ordering(methods),
    )


def _silent(methods: GradientMethods, scores: pd.Series) -> str:
    silent = [
        d for g in methods.groups if g.metric == "f1" for d in g.datasets if scores.get(d) == 0
    ]
    return when(
        silent, f"With no treatment of the imbalance, it finds no positive in {p.datasets(silent)}."
    )


def _ordering(methods: GradientMethods) -> str:
    """F1 blames a badly placed threshold as much as a poor model; AUC tells them apart."""
    group = next((each for each in methods.groups if each.metric == "f1"), None)
    if group is None:
        return ""
    datasets = methods.rankings[group.name].scores.index
    means = (group.cells(metric).mean.loc[datasets].mean() for metric in ("f1", "roc_auc"))
    f1, auc = (mean[_RFF] - mean[_TREES].mean() for mean in means)
    return f"""On the {group.name} group, its difference from the trees in AUC is {w.points(auc)}
        points.""" + when(
        f1 < -2 * p.POINT and auc > -p.POINT,
        " This suggests that much of its loss in F1 comes from where its boundary falls, rather "
        "than from the order that it gives the rows.",
    )


def _rff_against_svm(study: Study) -> Paragraph | None:
    if not (tests := study.against(_RFF, "svm_rbf")):
        return None
    return paragraph(
        """The method sets out to approximate a kernel machine, so a comparison with the SVM was
        planned among the tests of [#combining].""",
        p.by_group(tests),
        when(
            not any(test.worse or test.mean < -p.POINT for test in tests.values()),
            """Replacing the kernel by a short sum of learned cosines thus costs less than a point
            on average, if anything, and the size of the model no longer grows with the data.""",
        ),
        when(
            any(test.worse for test in tests.values()),
            """The approximation thus has a price. The SVM fits all its coefficients together, to
            the optimum of a convex problem; the booster never revisits a wave, and has only so many
            of them with which to draw a local detail.""",
        ),
    )
