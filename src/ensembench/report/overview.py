"""The front document of several experiments: a line for each, which leads to its own report."""

from collections.abc import Sequence

from ensembench.report import wording as w
from ensembench.report.chapter import Chapter
from ensembench.report.document import Cell, Column, Document, Link, Paragraph, Row, Table
from ensembench.report.exhibit_files import own_stem


def overview(chapters: Sequence[Chapter]) -> Document:
    columns = [Column("Experiment", "left"), Column("Data and result", "left", wrap=True)]
    table = Table("overview", "What each experiment found.", columns, list(map(_row, chapters)))
    where = (
        "Each experiment has a report of its own in the folder “experiments” beside this file, "
        "as a PDF and as a web page. Its name leads there."
    )
    return Document("Experiments", [Paragraph(where), table])


def _row(chapter: Chapter) -> Row:
    view, name = chapter.experiment, chapter.results.name
    link = Cell(Link(name, f"{own_stem(name)}.html"))
    if view.scores.empty:
        return [link, f"Studies: {w.listing(view.config.get('studies') or ['none'], 6)}."]
    data = w.count(len(view.datasets), "dataset")
    if view.single:
        [dataset] = view.datasets
        data = f"{dataset}, {w.count(int(view.facts['rows'].iloc[0]), 'row')}"
        if target := view.results.target(dataset):
            data += f", predicting {w.quoted(target)}"
    return [link, f"{data}. {_result(chapter)}"]


def _result(chapter: Chapter) -> str:
    view = chapter.experiment
    if view.ranking.scores.empty:
        return "No model could be ranked."
    among = f"of {w.count(len(view.ranking.order), 'model')}"
    if not view.single:
        leaders = w.listing(view.ranking.leaders, 3)
        return f"Best average rank by {view.metric_title}, {among}: {leaders}."
    best = view.picks["best"]
    text = (
        f"Best {among}: {best}, with {view.metric_title} {view.scale().prose(view.means()[best])}."
    )
    if view.verdict(best).learned is False:
        text += " It is not shown to beat a guess."
    return text
