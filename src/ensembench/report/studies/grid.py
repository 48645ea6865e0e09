"""A study of kind `grid`: every candidate cross-validated, and what to choose."""

from collections.abc import Sequence

from ensembench.report import wording as w
from ensembench.report.document import (
    Cell,
    Column,
    Figure,
    Table,
)
from ensembench.report.studies import boundaries
from ensembench.report.studies.heatmaps import heatmaps
from ensembench.report.studies.planes import Band, sheets
from ensembench.report.studies.profiles import profiles
from ensembench.report.studies.search import ADMISSIBLE, ADMISSIBLE_SHARE, GridView
from ensembench.report.studies.view import StudyView

Searches = dict[str, list[GridView]]  # by model, one for each dataset


def exhibits(study: StudyView) -> list[Table | Figure]:
    searches = {
        m: [GridView(study, dataset, m) for dataset in study.datasets] for m in study.models
    }
    drawn = [searches[model] for model in study.settings["boundaries"] if model in searches]
    chosen = [figure for row in drawn for figure in _chosen(row)]
    return [*_figures(study, searches), _table(study, searches), *chosen]


def _figures(study: StudyView, searches: Searches) -> list[Figure]:
    figures: list[Figure] = []
    curves: dict[str, list[list[GridView]]] = {}
    for row in searches.values():
        axes, grid = row[0].axes, row[0].grid
        if study.settings["along"] in axes:
            curves.setdefault(study.settings["along"], []).append(row)
        elif len(axes) == 2:
            figures += heatmaps(row)
        else:
            curves.setdefault(max(axes, key=lambda name: len(grid[name])), []).append(row)
    for name, rows in curves.items():
        figures += profiles(list(zip(*rows, strict=True)), name)
    return figures


def _table(study: StudyView, searches: Searches) -> Table:
    several, scale = len(searches) > 1, study.scale()
    near = f"{100 * ADMISSIBLE:g} points" if scale.metric.percent else f"{ADMISSIBLE_SHARE:.0%}"
    sized = any("simplest" in search.chosen for row in searches.values() for search in row)
    roles = ["best", "simplest"] if sized else ["best"]
    rows = []
    for search in (each for row in zip(*searches.values(), strict=True) for each in row):
        name = f"{search.dataset}: {search.model}" if several else search.dataset
        row = [Cell(name), Cell(", ".join(search.ranges()) or "none")]
        for role in roles:
            position = search.chosen.get(role)
            if position is None:
                row += [
                    Cell(search.why_no_best if role == "best" else w.MISSING),
                    *[Cell("")] * (2 if sized else 1),
                ]
                continue
            score, size = search.test[position], search.sizes[position]
            row += [Cell(search.settings(position)), Cell(scale.score(score), sort=score)]
            if sized:
                row.append(Cell(w.amount(size), sort=size))
        rows.append(row)
    columns = [Column("Dataset", "left", wrap=True), Column("Admissible", "left", wrap=True)]
    for role in roles:
        columns += [Column(w.capital(role), "left", wrap=True), Column("Score")]
        if sized:
            columns.append(Column("Size"))
    units = w.listing(sorted({study.unit(model) for model in searches} - {""}), word="or")
    return Table(
        study.key("all", "choices"),
        f"Admissible ranges and chosen candidates of {w.listing(searches)}. Score: mean test "
        f"{scale.label} over {study.splits_text}."
        + (f" Size: mean number of {units}." if sized else ""),
        columns,
        rows,
        note=(
            "The simplest is the smallest model within one standard error of the best. These "
            "scores chose the candidates, so they flatter them a little. "
            f"A range spans the candidates within {near} of that model’s "
            "best; where it ends with the grid, it may go on. None: the model is not shown to beat "
            "always predicting the larger class, or gave no score."
        ),
    )


def _chosen(searches: Sequence[GridView]) -> list[Figure]:
    study, model = searches[0].study, searches[0].model
    records = [record for record in study.find(model=model) if "role" in record["cell"]]
    bands = []
    for role in ("best", "simplest"):
        panels = [
            boundaries.panel(study, record, search.dataset, search.settings(search.chosen[role]))
            for search in searches
            for record in study.find(dataset=search.dataset, model=model, role=role)
        ]
        bands.append(Band(role, panels))
    caption = (
        f"The chosen candidates of {model}, fitted again on all the rows, with their accuracy on "
        "those rows."
    )
    legend = boundaries.vector_legend(study, records)
    return sheets(study.key(model, "chosen"), caption, bands, legend)
