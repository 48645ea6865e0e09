"""All that is reported of one experiment, as a document of its own or as a part of one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ensembench.report import wording as w
from ensembench.report.document import (
    Block,
    Document,
    Figure,
    Heading,
    Paragraph,
    Table,
    exhibits,
)
from ensembench.report.experiment import ExperimentView, sections
from ensembench.report.studies import study_blocks
from ensembench.results.stored import StoredResults, read_results


class Chapter:
    def __init__(self, results: StoredResults) -> None:
        self.results = results
        self.experiment = ExperimentView(results)
        self.has_studies = bool(self.experiment.config.get("studies"))
        self._compares = not results.scores.empty

    @cached_property
    def document(self) -> Document:
        config = self.experiment.config
        blocks = sections.sections(self.experiment) if self._compares else []
        if self.has_studies:
            blocks += _shifted(study_blocks(self.results), -1)
        abstract = sections.summary(self.experiment) if self._compares else ""
        return Document(self.results.name, blocks, config.get("description") or "", abstract)

    @cached_property
    def exhibits(self) -> list[Table | Figure]:
        extras = sections.extras(self.experiment) if self._compares else []
        return list(exhibits([*self.document.blocks, *extras]))


def open_chapter(folder: Path, name: str) -> Chapter:
    """`name` is the folder's: a copy keeps its manifest, but needs files of its own."""
    results = read_results(folder)
    return Chapter(replace(results, manifest={**results.manifest, "name": name}))


def collection(chapters: Sequence[Chapter]) -> Document:
    """The experiments one after another."""
    if len(chapters) == 1:
        return chapters[0].document
    blocks: list[Block] = []
    for document in (chapter.document for chapter in chapters):
        opening = [Paragraph(text) for text in (document.subtitle, document.abstract) if text]
        blocks += [Heading(document.title), *opening, *_shifted(document.blocks, 1)]
    return Document(
        "Experiments", blocks, w.listing(c.results.name for c in chapters), contents=True
    )


def _shifted(blocks: Sequence[Block], levels: int) -> list[Block]:
    return [
        replace(block, level=min(3, max(1, block.level + levels)))
        if isinstance(block, Heading)
        else block
        for block in blocks
    ]
