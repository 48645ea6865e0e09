"""The figures and tables of an experiment's studies. What they mean is for a manuscript to say."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from ensembench.core.errors import InputError
from ensembench.report import wording as w
from ensembench.report.document import Block, Emph, Figure, Heading, Paragraph, Ref, Table, Text
from ensembench.report.studies import boundaries, comparison, curves, grid, rounds, stress
from ensembench.report.studies.view import StudyView
from ensembench.results.stored import StoredResults
from ensembench.results.studies import read_studies

KINDS: dict[str, Callable[[StudyView], Sequence[Table | Figure]]] = {
    "boundaries": boundaries.exhibits,
    "rounds": rounds.exhibits,
    "grid": grid.exhibits,
    "curves": curves.exhibits,
    "comparison": comparison.exhibits,
    "stress": stress.exhibits,
}


def study_blocks(results: StoredResults) -> list[Block]:
    """The sections of an experiment whose config has studies."""
    wanted, stored = results.manifest["config"].get("studies", {}), read_studies(results.folder)
    blocks: list[Block] = []
    with _whole(results):
        studies = [StudyView(results.name, stored[label]) for label in stored if label in wanted]
        for heading, together in groupby(studies, lambda study: study.section):
            blocks += _section(heading, list(together))
    if absent := [label for label in wanted if label not in stored]:
        text = (
            f"There are no results yet for {w.listing(absent)}: studies run only with the whole "
            "config, not with a selection of its datasets or models."
        )
        blocks += [Heading("Studies not run"), Paragraph(text)]
    return blocks


@contextmanager
def _whole(results: StoredResults) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(
            f"{results.folder / 'studies'} is damaged: {error} is missing. "
            "Run the experiment again to rewrite it."
        ) from error


def _section(heading: str, studies: list[StudyView]) -> Iterator[Block]:
    yield Heading(heading)
    if questions := [question for study in studies if (question := study.settings["question"])]:
        yield Paragraph(Emph(" ".join(questions)))
    for study in studies:
        shown = KINDS[study.kind](study)
        refs: Text = [[", " if place else "", Ref(each.key)] for place, each in enumerate(shown)]
        see: Text = [" See ", refs, "."] if shown else " There is nothing to show."
        yield Paragraph([w.sentences(study.protocol(), study.problems()), see])
        yield from shown
