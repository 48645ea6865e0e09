"""The course's Table 1 beside ours, and what becomes of its zeros."""

import pandas as pd

from ensembench.analysis.ranking import Ranking
from ensembench.report import names
from ensembench.report import wording as w
from ensembench.report.document import Column, Heading, Paragraph, Row, Table
from ensembench.report.experiment import Experiment
from ensembench.report.experiment.scores import dataset_cell
from ensembench.report.paper import phrases as p
from ensembench.report.paper.experiments import candidates, settings, splits
from ensembench.report.paper.markup import paragraph, text, when
from ensembench.report.paper.published import (
    as_printed,
    beside,
    largest_first,
    published,
    score_cell,
    signed_gaps,
)
from ensembench.report.paper.study import Study

_MODELS = ("knn", "svm_linear", "svm_poly", "svm_gauss")
_SAME = 0.05 * p.POINT
# Where our copy is known not to be the course's, row for row.
_OTHER_ROWS = ("balance", "hayes", "pageblocks", "segmentation")


def course_table(study: Study) -> p.Blocks:
    if (experiment := study.experiments.get("course_table")) is None:
        return []
    ranked = experiment.ranking.scores
    ours = as_printed(ranked[[model for model in _MODELS if model in ranked]])
    theirs = published("course-table").loc[ours.index, ours.columns]
    table = _table(experiment, theirs, ours)
    opening = text(f"""
        The course’s brief [@course] prints the F1 of k-NN and three SVMs, without a protocol. We
        recovered one by trial: each row scaled to unit length, {splits(experiment)} seeded from
        {experiment.config["seed"]}, and no treatment of the imbalance. The grids are not given
        either, so ours are assumptions; that of the Gaussian SVM was chosen once, and not adjusted
        to fit. [#{table.key}] has the outcome.""")
    return [
        Heading("The course’s table", 2),
        Paragraph(opening),
        _agreement(theirs, ours),
        table,
        *_zeros(study, theirs, ours),
    ]


def _table(experiment: Experiment, theirs: pd.DataFrame, ours: pd.DataFrame) -> Table:
    def cells(printed: pd.Series, found: pd.Series) -> Row:
        return [cell for model in ours for cell in beside(printed[model], found[model])]

    ranks = [Ranking(each).average_ranks for each in (theirs, ours)]
    ranked = [text for m in ours for text in (f"{ranks[0][m]:.2f}", f"{ranks[1][m]:.2f}", "")]
    return Table(
        names.key("paper", "course"),
        "Mean test F1 (%): Table 1 of the course’s brief, and ours.",
        [Column("Dataset", "left"), *(Column(h) for m in ours for h in (_short(m), "Ours", "Δ"))],
        [[dataset_cell(experiment, d), *cells(theirs.loc[d], ours.loc[d])] for d in ours.index],
        [["Mean", *cells(theirs.mean(), ours.mean())], ["Average Rank", *ranked]],
        note="The published figure stands under the model’s name. Δ is ours minus it. Ties share "
        f"a rank here, whereas the brief breaks them by column order. {_settings(experiment)}",
    )


def _short(model: str) -> str:
    return "k-NN" if model == "knn" else model.removeprefix("svm_").capitalize()


def _settings(experiment: Experiment) -> str:
    models = experiment.config["models"]
    return " ".join(f"{_short(m)}: {settings(models[m])}." for m in _MODELS if m in models)


def _agreement(theirs: pd.DataFrame, ours: pd.DataFrame) -> Paragraph | None:
    said = []
    for model in ours:
        gap = largest_first(ours[model] - theirs[model])
        differ = gap[gap.abs() > _SAME]
        same = p.share(len(gap) - len(differ), len(gap), "datasets")
        if model == "knn":
            known = [dataset for dataset in differ.index if dataset in _OTHER_ROWS]
            said += [
                f"""The k-NN column, which has no grid to guess, agrees to the printed digit on
                {same}.""",
                when(len(differ), f"It differs, in points, on {signed_gaps(differ)}."),
                when(
                    known,
                    f"""For {p.datasets(sorted(known))}, our source does not have the course’s rows
                    in the course’s order, so the same seeds give other holdouts.""",
                ),
            ]
        else:
            far = gap[gap.abs() > 2 * p.POINT + _SAME]
            said.append(
                f"""{p.name(model)} is within 2 points on
                {p.share(len(gap) - len(far), len(gap), "datasets")}"""
                + when(len(far), f", and furthest on {signed_gaps(far[:3])}")
                + "."
            )
    missed = [m for m in ours if m != "knn" and (ours[m] - theirs[m]).abs().max() > 10 * p.POINT]
    return paragraph(
        *said,
        when(
            missed,
            f"""Gaps of that size are no accident of the splits. For {p.names(missed)} our grid
            cannot be the course’s, and the published figures are not reproduced.""",
        ),
    )


def _zeros(study: Study, theirs: pd.DataFrame, ours: pd.DataFrame) -> p.Blocks:
    treated = study.experiments.get("course_table_treated")
    if treated is None:
        return []
    stages = {"ours": ours}
    for strategy in ("none", "class_weight"):
        labels = {name: model for (model, s), name in treated.names.items() if s == strategy}
        means = treated.cells().mean[list(labels)].rename(columns=labels)
        stages[strategy] = as_printed(means.reindex(index=ours.index, columns=ours.columns))
    cells = pd.DataFrame({stage: table.stack() for stage, table in stages.items()})
    printed_zero = (theirs == 0).stack()
    zeros = cells[printed_zero.reindex(cells.index)].dropna()
    if zeros.empty:
        return []
    table, left = _treated_table(treated, stages), (zeros == 0).sum()
    weighted = zeros["class_weight"]
    harmed = (cells["class_weight"] - cells["none"]).dropna() < 0
    (low, _), (high, _) = weighted.idxmin(), weighted.idxmax()
    tuned = any(candidates(entry) > 1 for entry in treated.config["models"].values())
    return [
        paragraph(
            f"""The striking thing in the published table is its {int(printed_zero.sum())} zeros:
            models that never find a positive. [#{table.key}] repeats the holdouts with standardised
            features, and then with class weights, which k-NN cannot take.""",
            when(not tuned, "To save time these runs are not tuned."),
            f"""Of the {len(zeros)} zeros that can be followed through all three settings, the
            course’s protocol with our grids gives {left["ours"] or "none"}, standardising leaves
            {left["none"] or "none"}, and adding class weights leaves
            {left["class_weight"] or "none"}. The mean F1 of these cells goes from
            {p.percent(zeros["ours"].mean())} to {p.percent(zeros["none"].mean())} and then to
            {p.percent(weighted.mean())}; it then ranges from {p.percent(weighted.min())} on
            *{low}* to {p.percent(weighted.max())} on *{high}*.""",
        ),
        paragraph(
            when(
                left["none"] < left["ours"],
                """Scaling a row to unit length lets its largest feature swamp the others, and
                packs the rows so close together that a moderate $C$ cannot pay for a boundary
                between them.""",
            ),
            when(
                left["class_weight"] < left["none"],
                """Where the classes overlap, an unweighted SVM loses least by giving up the rare
                one, and the weights remove that way out.""",
            ),
            when(
                left["class_weight"] == 0,
                "The zeros therefore describe the protocol, and not what an SVM can do.",
            ),
            when(
                harmed.any(),
                f"""The weights also have a cost: they lower F1 in
                {p.share(int(harmed.sum()), len(harmed), "cells")} where they apply.""",
            ),
        ),
        table,
    ]


def _treated_table(treated: Experiment, stages: dict[str, pd.DataFrame]) -> Table:
    headers = {"none": "Std.", "class_weight": "+ W"}
    shown = [
        (Column(headers.get(stage, _short(model))), table[model])
        for model in stages["ours"]
        for stage, table in stages.items()
        if table[model].notna().any()
    ]
    datasets = [dataset for dataset in stages["ours"].index if dataset in treated.datasets]
    return Table(
        names.key("paper", "course-treated"),
        "What becomes of the zeros: our mean test F1 (%) in three settings.",
        [Column("Dataset", "left"), *(column for column, _ in shown)],
        [
            [dataset_cell(treated, d), *(score_cell(scores[d]) for _, scores in shown)]
            for d in datasets
        ],
        [["Mean", *(w.percent(scores[datasets].mean(skipna=False)) for _, scores in shown)]],
        note="Under the model’s name: the course’s protocol. Std.: standardised features. + W: "
        f"standardised, with class weights. In these two: {_settings(treated)}",
    )
