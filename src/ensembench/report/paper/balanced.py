"""The balanced group."""

from ensembench.report.document import Heading, Paragraph
from ensembench.report.experiment import scores
from ensembench.report.paper import phrases as p
from ensembench.report.paper import standings
from ensembench.report.paper.markup import paragraph, when
from ensembench.report.paper.study import Group, Study

CLEAR = 2 * p.POINT  # a gap on one dataset that is worth a remark

# What is known of how a dataset was made, told only where the gap has the direction it explains.
SUITS_TREES = {
    "splice": """In *splice* the class depends on a few positions of a DNA sequence whose bases are
        coded as numbers: a distance between such codes means little, whereas a tree isolates a
        base in two splits and ignores the other positions.""",
    "spambase": """The word frequencies of *spambase* are mostly zero, with long tails, which
        distort distances but leave a tree’s splits unchanged.""",
}
SUITS_KERNELS = {
    "balance": """The class of *balance* is decided by comparing two products of weight and
        distance, a smooth oblique boundary that splits along the axes can only approach as a
        staircase.""",
}


def balanced_group(study: Study) -> p.Blocks:
    if (group := study.groups.get("balanced")) is None:
        return []
    return [
        Heading("The balanced group", 2, "balanced"),
        *standings.ranking(group),
        _against_linear(group),
        _trees_or_kernels(group),
        scores.score_tables(group.experiment),
    ]


def _against_linear(group: Group) -> Paragraph | None:
    ensembles = group.in_order(ensembles=True)
    if not ensembles or not group.has("logistic"):
        return None
    best = ensembles[0]
    gain = (group.scores[best] - group.scores["logistic"]).sort_values(ascending=False)
    close, clear = gain[gain < p.POINT], gain[gain >= CLEAR]
    uneven = len(close) >= len(gain) / 3 and len(clear)
    return paragraph(
        f"""How much is there to gain over a linear model? Logistic regression averages
        {p.percent(group.scores["logistic"].mean())}, against {p.percent(group.scores[best].mean())}
        for {p.name(best)}, the best ranked ensemble.""",
        when(uneven, "The difference is very unevenly spread."),
        f"""The linear model is ahead, or less than a point behind, on
        {p.share(len(close), len(gain), "datasets")}"""
        + when(0 < len(close) < len(gain), f" ({p.datasets(sorted(close.index), 14)})")
        + ".",
        when(
            len(close) >= len(gain) / 3,
            """There, either the boundary is close to a hyperplane or the rows are too few and too
            noisy to reveal anything finer, and flexibility buys little.""",
        ),
        when(
            len(clear),
            f"""The ensemble gains most, in points, on {p.gaps(clear[:4])}, which suggests
            thresholds or interactions that one hyperplane cannot express.""",
        ),
    )


def _trees_or_kernels(group: Group) -> Paragraph | None:
    if not group.has("random_forest", "svm_rbf"):
        return None
    gap = (group.scores["random_forest"] - group.scores["svm_rbf"]).sort_values()
    kernel, trees = gap[gap <= -CLEAR][:3], gap[gap >= CLEAR][::-1][:3]
    return paragraph(
        f"""The non-linear models are of two kinds, those that cut along the axes and those that
        measure distances. Taking one of each,
        {p.versus(group.ranking.pair("random_forest", "svm_rbf"))}.""",
        when(len(kernel) and len(trees), "The average hides gaps in both directions."),
        when(len(trees), f"The forest leads most, in points, on {p.gaps(trees)}."),
        *(reason for dataset, reason in SUITS_TREES.items() if dataset in trees),
        when(len(kernel), f"The SVM leads most on {p.gaps(kernel)}."),
        *(reason for dataset, reason in SUITS_KERNELS.items() if dataset in kernel),
    )
