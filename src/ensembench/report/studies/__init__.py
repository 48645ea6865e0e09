"""The figures, tables and prose of an experiment's studies."""

from collections.abc import Callable, Iterator
from itertools import groupby

from ensembench.core.errors import InputError
from ensembench.report import wording as w
from ensembench.report.document import Block, Emph, Heading, Items, Paragraph, Strong
from ensembench.report.studies import boundaries, comparison, curves, grid, rounds, stress
from ensembench.report.studies.view import Part, Study
from ensembench.storage.results import Results
from ensembench.storage.studies import read_studies

_KINDS: dict[str, Callable[[Study], Part]] = {
    "boundaries": boundaries.part,
    "rounds": rounds.part,
    "grid": grid.part,
    "curves": curves.part,
    "comparison": comparison.part,
    "stress": stress.part,
}


def study_blocks(results: Results) -> list[Block]:
    """Called for an experiment whose config has studies. Headings start at level 2."""
    wanted, stored = results.manifest["config"].get("studies", {}), read_studies(results.folder)
    said: set[str] = set()
    blocks: list[Block] = []
    try:
        studies = [Study(results.name, stored[label], said) for label in stored if label in wanted]
        for heading, together in groupby(studies, lambda study: study.section):
            blocks += _section(heading, list(together))
    except KeyError as error:
        raise InputError(
            f"{results.folder / 'studies'} is damaged: {error} is missing. "
            "Run the experiment again to rewrite it."
        ) from error
    if absent := [label for label in wanted if label not in stored]:
        text = (
            f"There are no results yet for {w.listing(absent)}: studies run only with the whole "
            "config, not with a selection of its datasets or models."
        )
        blocks += [Heading("Studies not run", 2), Paragraph(text)]
    return blocks


def _section(heading: str, studies: list[Study]) -> Iterator[Block]:
    yield Heading(heading, 2)
    questions = [question for study in studies if (question := study.settings["question"])]
    if questions:
        yield Paragraph(Emph(" ".join(questions)))
    answers = []
    for study in studies:
        if introduction := study.introduction():
            yield Paragraph(introduction)
        part = _KINDS[study.kind](study)
        yield from part.blocks
        if problems := study.problems():
            yield Paragraph(problems)
        answers += [answer for answer in part.answers if answer]
    lead = Strong("Answer." if questions else "In short.")
    if len(answers) == 1:
        yield Paragraph([lead, " ", answers[0]])
    elif answers:
        yield from (Paragraph(lead), Items(answers))
