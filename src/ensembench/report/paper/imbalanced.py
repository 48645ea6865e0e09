"""The imbalanced group."""

from ensembench.analysis.ranks import highest
from ensembench.records import METRIC_TITLES
from ensembench.report import names, verdicts
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Heading, Paragraph, Table
from ensembench.report.experiment import scores
from ensembench.report.paper import phrases as p
from ensembench.report.paper import standings
from ensembench.report.paper.markup import paragraph, when
from ensembench.report.paper.study import Group, Study

_COUNTERPARTS = (
    ("balanced_forest", "random_forest"),
    ("balanced_bagging", "bagging"),
    ("rusboost", "adaboost"),
    ("easy_ensemble", "adaboost"),
)
_HARD, _EASY = 0.5, 0.85  # in F1
_INFORMATIVE = 0.7  # in AUC


def imbalanced_group(study: Study) -> p.Blocks:
    if (group := study.groups.get("imbalanced")) is None:
        return []
    metrics = scores.metrics_table(group.experiment)
    return [
        Heading("The imbalanced group", 2, "imbalanced"),
        _why_not_accuracy(group),
        *standings.ranking(group),
        _difficulty(group),
        scores.score_tables(group.experiment),
        *_made_for_imbalance(group),
        _other_metrics(group, metrics),
        metrics,
    ]


def _why_not_accuracy(group: Group) -> Paragraph | None:
    accuracy = group.table("accuracy").mean()
    if not group.has("majority"):
        return None
    below = int((accuracy < accuracy["majority"]).sum())
    return paragraph(
        f"""The majority rule, which learns nothing, has a mean accuracy of
        {p.percent(accuracy["majority"])} on this group"""
        + when(below, f", higher than {p.share(below, len(accuracy) - 1, 'other models')}")
        + f""". By F1 it scores {p.percent(group.scores["majority"].mean())}."""
    )


def _difficulty(group: Group) -> Paragraph | None:
    learners = group.scores.drop(columns="majority", errors="ignore")
    best, shares = learners.max(axis="columns"), group.experiment.facts["minority_share"]
    hard = best[best < _HARD].sort_values()
    if hard.empty:
        return None
    auc = group.table("roc_auc").loc[hard.index, learners.columns].max(axis="columns")
    zeros = (learners == 0).sum(axis="columns")
    easy = shares[best.index[best >= _EASY]].sort_values()
    commonest = shares[hard.index].idxmax()
    rarity = ""
    if len(easy) and easy.iloc[0] < shares[commonest]:
        rarity = f"""Rarity alone is not the cause: the best model reaches
            {p.percent(best[easy.index[0]])} on *{easy.index[0]}*, with {p.percent(easy.iloc[0])} of
            positives, and only {p.percent(best[commonest])} on *{commonest}*, with
            {p.percent(shares[commonest])}. What hurts is a class that is rare and also overlaps
            the other."""
    return paragraph(
        f"""Some tasks defeat every model: none reaches an F1 of {100 * _HARD:.0f}% on
        {p.datasets(hard.index)}.""",
        rarity,
        when(
            zeros.max() > 1,
            f"""On *{zeros.idxmax()}*, {p.share(zeros.max(), learners.shape[1], "learners")} never
            find a single positive.""",
        ),
        when(
            auc.min() >= _INFORMATIVE,
            f"""Yet the best AUC on each of the hard tasks is at least {p.percent(auc.min())}. The
            features do tell which rows are more likely to be positive; but even among those rows
            the negatives are many, so that no threshold gives both precision and recall.""",
        ),
    )


def _made_for_imbalance(group: Group) -> p.Blocks:
    pairs = [pair for pair in _COUNTERPARTS if group.has(*pair)]
    if not pairs:
        return []
    cells = group.experiment.cells
    tests = cells().compare(pairs)
    others = {m: cells(m).compare(pairs) for m in ("precision", "recall", "roc_auc")}
    shift = {m: sum(test.mean for test in others[m]) / len(pairs) for m in ("precision", "recall")}
    table = Table(
        names.key("paper", "undersampling-ensembles"),
        "Each ensemble made for imbalance minus its ordinary counterpart, in points.",
        [
            Column("Ensemble", "left"),
            Column("Counterpart", "left"),
            *map(Column, ("Precision", "Recall", "AUC", "F1")),
            *verdicts.TEST_COLUMNS,
        ],
        [
            [
                *pair,
                *(Cell(w.points(found[i].mean), sort=found[i].mean) for found in others.values()),
                *verdicts.cells(tests[i]),
            ]
            for i, pair in enumerate(pairs)
        ],
        note="W/T/L: datasets won, tied and lost. They and the tests (Wilcoxon, with Holm’s "
        "correction) are on F1.",
        stub=2,
    )
    made, ordinary = (
        group.scores[list(side)].mean(axis="columns") for side in zip(*pairs, strict=True)
    )
    gain = made - ordinary
    hard = group.scores.max(axis="columns") < _HARD
    decided = [test for test in tests if test.significant]
    trade = shift["recall"] > p.POINT and shift["precision"] < -p.POINT
    auc = [test.mean for test in others["roc_auc"]]
    split = ""
    if hard.any() and not hard.all():
        split = f"""F1 {p.change(gain[hard].mean())} on the hard tasks named above, and
            {p.change(gain[~hard].mean())} on the others.""" + when(
            trade and gain[hard].mean() > 0 > gain[~hard].mean(),
            """ Undersampling rescues a model that would find almost nothing, but burdens with
            false alarms one that was doing well.""",
        )
    return [
        paragraph(
            f"""[#{table.key}] sets the ensembles made for imbalance against their ordinary
            counterparts. On average, recall {p.change(shift["recall"])} and precision
            {p.change(shift["precision"])}, while AUC changes by between {w.points(min(auc))} and
            {w.points(max(auc))} points.""",
            when(
                trade and max(auc) < shift["recall"] / 4,
                """They thus move the boundary more than they improve the order of the rows: a
                member that has seen even classes behaves as if positives were common.""",
            ),
            split,
            f"Over all the datasets, {'; '.join(map(p.versus, decided))}."
            if decided
            else "Over all the datasets, none of the differences in F1 is significant.",
            when(0 < len(decided) < len(tests), "No other difference in F1 is significant."),
            _early_stop(group),
        ),
        table,
    ]


def _early_stop(group: Group) -> str:
    if not group.has("rusboost", "adaboost"):
        return ""
    stumps = group.experiment.rows.groupby("model")["complexity"].median()
    return when(
        stumps["rusboost"] < stumps["adaboost"] / 4,
        f"""RUSBoost keeps a median of {w.count(round(stumps["rusboost"]), "stump")}, against
        {stumps["adaboost"]:.0f} for AdaBoost. In imbalanced-learn it stops at the first stump
        that is no better than chance on all the weighted rows, which soon happens to one fitted to
        a small, even sample. Its score thus judges this implementation more than the idea.""",
    )


def _other_metrics(group: Group, table: Table) -> Paragraph | None:
    best = {m: highest(group.table(m).mean()) for m in ("f1", "gmean", "average_precision")}
    if not all(best.values()):
        return None
    said = w.listing(f"for {p.names(best[m])} by {METRIC_TITLES[m]}" for m in best)
    return paragraph(
        f"The other measures are in [#{table.key}]. The mean is highest {said}.",
        when(
            not set(best["f1"]) & set(best["gmean"]),
            """F1 and G-mean disagree because they price a false alarm differently: G-mean counts it
            against the many negatives, and F1 against the few rows called positive. The choice of a
            model should therefore start from what each kind of error costs.""",
        ),
    )
