"""A study of kind `grid`: every candidate cross-validated, and what to choose."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from ensembench.analysis import paired
from ensembench.report import verdicts
from ensembench.report import wording as w
from ensembench.report.document import (
    Block,
    Cell,
    Column,
    Figure,
    Paragraph,
    Ref,
    Strong,
    Table,
    Text,
)
from ensembench.report.studies import boundaries, grid_findings, reasons, words
from ensembench.report.studies.heatmaps import heatmaps
from ensembench.report.studies.planes import Band, sheets
from ensembench.report.studies.profiles import profiles
from ensembench.report.studies.search import ADMISSIBLE, Search
from ensembench.report.studies.view import TESTS, Part, Study, refs, test_to_train

Searches = dict[str, list[Search]]  # by model, one for each dataset

_DEFINITIONS = (
    f"The best candidate has the highest mean test score, and one within {100 * ADMISSIBLE:g} "
    "points of it is called admissible. The simplest is the smallest model within one standard "
    "error of the best. These scores chose the candidates, so they flatter them a little."
)


def part(study: Study) -> Part:
    searches = {m: [Search(study, dataset, m) for dataset in study.datasets] for m in study.models}
    figures, table = _figures(study, searches), _table(study, searches)
    grids = "; ".join(f"for {m}, {words.grid(about['grid'])}" for m, about in study.models.items())
    opening: Text = [
        f"Each candidate is cross-validated over {study.splits_text}: {grids}. ",
        w.sentences(study.fixed(), study.once(_DEFINITIONS), "The scores are in "),
        refs(figures), ", and the choices in ", Ref(table.key), ".",
    ]  # fmt: skip
    main, *others = searches.values()
    paragraphs = [
        w.sentences(*grid_findings.ranges(main)),
        w.sentences(*grid_findings.choices(main)),
        w.sentences(*_rivals(study, searches), *grid_findings.mishaps([main, *others])),
    ]
    chosen = [
        figure for model in study.settings["boundaries"] for figure in _chosen(searches[model])
    ]
    blocks: list[Block] = [Paragraph(opening), *figures, table]
    blocks += [Paragraph(text) for text in paragraphs if text]
    if chosen:
        blocks += [Paragraph(["The chosen models are drawn in ", refs(chosen), "."]), *chosen]
    return Part(blocks, [_answer(row) for row in zip(*searches.values(), strict=True)])


def _figures(study: Study, searches: Searches) -> list[Figure]:
    figures: list[Figure] = []
    curves: dict[str, list[list[Search]]] = {}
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


def _table(study: Study, searches: Searches) -> Table:
    several = len(searches) > 1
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
                    Cell(search.gap if role == "best" else w.MISSING),
                    *[Cell("")] * (1 + sized),
                ]
                continue
            score, size = search.test[position], search.sizes[position]
            row += [Cell(search.settings(position)), Cell(w.percent(score), sort=score)]
            row += [Cell(words.amount(size), sort=size)] * sized
        rows.append(row)
    columns = [Column("Dataset", "left", wrap=True), Column("Admissible", "left", wrap=True)]
    for role in roles:
        columns += [Column(w.capital(role), "left", wrap=True), Column("Score")]
        columns += [Column("Size")] * sized
    units = w.listing(sorted({study.unit(model) for model in searches} - {""}), word="or")
    return Table(
        study.key("all", "choices"),
        f"Admissible ranges and chosen candidates of {w.listing(searches)}. Score: mean test "
        f"{study.metric_title} (%) over {study.splits_text}."
        + (f" Size: mean number of {units}." if sized else ""),
        columns,
        rows,
        note=(
            f"A range spans the candidates within {100 * ADMISSIBLE:g} points of that model’s "
            "best; where it ends with the grid, it may go on. None: the model is not shown to beat "
            "always predicting the larger class, or gave no score."
        ),
    )


def _chosen(searches: Sequence[Search]) -> list[Figure]:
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


def _against_first(row: Sequence[Search]) -> list[paired.Difference]:
    """On one dataset, the first model's best candidate against each other model's."""
    scored = {
        s.model: s.by_fold(f"test_{s.study.metric}")[:, s.best] for s in row if s.best is not None
    }
    if row[0].model not in scored:
        return []
    test = partial(paired.corrected_t_test, test_to_train=test_to_train(row[0].folds))
    first, *others = scored
    return paired.compare(pd.DataFrame(scored), [(first, other) for other in others], test)


def _rivals(study: Study, searches: Searches) -> Iterator[str]:
    first, *others = searches
    rows = list(zip(*searches.values(), strict=True))
    tests = {row[0].dataset: _against_first(row) for row in rows}
    if others:
        yield f"Each model’s best candidate is compared with that of {first} by {TESTS}."
    for model in others:
        found = {name: d for name, some in tests.items() for d in some if d.second == model}
        behind = [name for name, d in found.items() if d.better]
        clauses = {
            "significantly worse": behind,
            "significantly better": [name for name, d in found.items() if d.worse],
            "not significantly different": [n for n, d in found.items() if d.p_holm >= 0.05],
        }
        told = [
            f"{verdict} on {w.listing(f'{name} ({w.points(-found[name].mean)})' for name in names)}"
            for verdict, names in clauses.items()
            if names
        ]
        if told:
            yield f"In points, {model} is {', and '.join(told)}."
        if behind and reasons.is_homogeneous(study.models[model]):
            yield study.once(reasons.HOMOGENEOUS)


def _answer(row: Sequence[Search]) -> Text:
    search, study = row[0], row[0].study
    lead = Strong(f"{search.dataset}: ")
    if search.best is None:
        return [lead, f"{search.model} has no candidate with a score ({search.gap})."]

    def described(position: int) -> str:
        unit = study.unit(search.model) if "simplest" in search.chosen else ""
        size = f", {words.size(search.sizes[position], unit)}" if unit else ""
        return f"{search.settings(position)} ({words.share(search.test[position])}{size})"

    if search.learns:
        text = f"{search.model} is admissible for {w.listing(search.ranges())}. The best is "
        text += described(search.best)
        simplest = search.chosen.get("simplest")
        if simplest == search.best:
            text += ", which is also the simplest"
        elif simplest is not None:
            text += f", and the simplest {described(simplest)}"
    else:
        text = (
            f"no candidate of {search.model} is shown to beat always predicting the larger class; "
            f"the highest score is at {described(search.best)}"
        )
    scores = {s.model: words.share(s.test[s.best]) for s in row if s.best is not None}
    tests = [replace(d, second=f"{d.second} ({scores[d.second]})") for d in _against_first(row)]
    return [lead, w.sentences(f"{text}.", verdicts.against_others("It", tests))]
