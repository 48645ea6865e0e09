"""Our RFF boosting beside the table of the paper that introduced it."""

import numpy as np
import pandas as pd

from ensembench.analysis.cells import planned_splits
from ensembench.report import names
from ensembench.report.document import Column, Heading, Paragraph, Row, Table
from ensembench.report.experiment import Experiment
from ensembench.report.paper import phrases as p
from ensembench.report.paper.experiments import settings, splits
from ensembench.report.paper.markup import paragraph, text
from ensembench.report.paper.published import (
    as_printed,
    beside,
    largest_first,
    published,
    signed_gaps,
)
from ensembench.report.paper.study import Study

_PUBLISHED_HOLDOUTS = 20
_FAR = 2.05 * p.POINT  # over 2 points, as printed


def gbrff_table(study: Study) -> p.Blocks:
    if (experiment := study.experiments.get("gbrff_paper")) is None:
        return []
    ours = as_printed(experiment.ranking.scores[["rff_boost", "lightgbm"]]).sort_index()
    theirs = published("gbrff-accuracy").rename(columns={"gbrff2": "rff_boost"}).loc[ours.index]
    table, models = _table(theirs, ours), experiment.config["models"]
    opening = text(f"""
        Gautheron et al. [@gbrff] report the accuracy of [#algorithm], which they call GBRFF2, and
        of LightGBM, over {_PUBLISHED_HOLDOUTS} holdouts of 30%. [#{table.key}] repeats this on
        {len(ours)} of their datasets, with {splits(experiment)} and
        {experiment.config["protocol"]["inner"]["folds"]} inner folds.""")
    grids = (
        f" For RFF boosting, {settings(models['rff_boost'])}. The grid of LightGBM is our own "
        f"assumption: {settings(models['lightgbm'])}."
    )
    return [
        Heading("The accuracy of RFF boosting", 2),
        Paragraph([opening, grids]),
        _agreement(experiment, theirs, ours),
        table,
    ]


def _table(theirs: pd.DataFrame, ours: pd.DataFrame) -> Table:
    def row(label: str, printed: pd.Series, found: pd.Series) -> Row:
        return [label, *(cell for m in ours for cell in beside(printed[m], found[m]))]

    return Table(
        names.key("paper", "gbrff"),
        "Mean test accuracy (%): Table 2 of Gautheron et al. (2020), and ours.",
        [
            Column("Dataset", "left"),
            *(Column(h) for model in ("GBRFF2", "LightGBM") for h in (model, "Ours", "Δ")),
        ],
        [row(dataset, theirs.loc[dataset], ours.loc[dataset]) for dataset in ours.index],
        [row("Mean", theirs.mean(), ours.mean())],
        note="The published figure stands under the method’s name. Δ is ours minus it.",
    )


def _agreement(
    experiment: Experiment, theirs: pd.DataFrame, ours: pd.DataFrame
) -> Paragraph | None:
    gap, trees = (largest_first(ours[m] - theirs[m]) for m in ("rff_boost", "lightgbm"))
    far = gap[gap.abs() > _FAR]
    error = np.sqrt(
        theirs["gbrff2_std"] ** 2 / _PUBLISHED_HOLDOUTS
        + experiment.cells().std.loc[ours.index, "rff_boost"] ** 2
        / planned_splits(experiment.config)
    )
    beyond = gap[gap.abs() > 2 * error[gap.index]]
    signs = [np.sign(each["rff_boost"] - each["lightgbm"]) for each in (theirs, ours)]
    return paragraph(
        f"""Our RFF boosting averages {p.percent(ours["rff_boost"].mean())}, against the published
        {p.percent(theirs["rff_boost"].mean())}.""",
        f"It is more than 2 points from the published figure on {signed_gaps(far)}."
        if len(far)
        else f"It is always within 2 points; the largest gap is on {signed_gaps(gap[:1])}.",
        """Our holdouts are not the authors’, so some difference is to be expected.""",
        f"""It exceeds two standard errors of that sampling on {signed_gaps(beyond)}, where the data
        or the solver may also differ."""
        if len(beyond)
        else "No gap exceeds two standard errors of that sampling.",
        f"""Our LightGBM averages {p.percent(ours["lightgbm"].mean())} against
        {p.percent(theirs["lightgbm"].mean())}, with its largest gap on {signed_gaps(trees[:1])}.
        The two studies put the two methods in the same order on
        {p.share(int((signs[0] == signs[1]).sum()), len(ours), "datasets")}. In ours,
        {p.versus(experiment.ranking.pair("rff_boost", "lightgbm"))}.""",
    )
