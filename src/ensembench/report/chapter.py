"""All that is reported of one experiment, as a document."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ensembench.report.document import (
    Document,
    Figure,
    Heading,
    Table,
    exhibits,
)
from ensembench.report.experiment import ExperimentView, sections
from ensembench.report.studies import study_blocks
from ensembench.report.summary import summary_blocks
from ensembench.results.stored import StoredResults, read_results


class Chapter:
    def __init__(self, results: StoredResults) -> None:
        self.results = results
        self.experiment = ExperimentView(results)
        self.has_studies = bool(self.experiment.config.get("studies"))
        self._compares = not results.scores.empty

    @cached_property
    def document(self) -> Document:
        view, opening, abstract = self.experiment, [], ""
        blocks = sections.sections(view) if self._compares else []
        if self._compares and view.single and not view.ranking.scores.empty:
            opening = summary_blocks(view, view.picks["best"])
            assert isinstance(blocks[0], Heading)
            blocks[0] = replace(blocks[0], new_page=True)
        elif self._compares:
            abstract = sections.abstract(view)
        if self.has_studies:
            blocks += study_blocks(self.results)
        subtitle = view.config.get("description") or ""
        return Document(self.results.name, [*opening, *blocks], subtitle, abstract)

    @property
    def figure_text(self) -> str:
        """The user's words that may stand in a figure alone."""
        tables = (
            each for each in (self.results.importance, self.results.effects) if each is not None
        )
        return "".join(table.to_csv() for table in tables)

    @cached_property
    def exhibits(self) -> list[Table | Figure]:
        extras = sections.extras(self.experiment) if self._compares else []
        return list(exhibits([*self.document.blocks, *extras]))


def open_chapter(folder: Path, name: str) -> Chapter:
    """`name` is the folder's: a copy keeps its manifest, but needs files of its own."""
    results = read_results(folder)
    return Chapter(replace(results, manifest={**results.manifest, "name": name}))
