"""From a manuscript and the results to a document."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from ensembench.report import document as doc
from ensembench.report import wording as w
from ensembench.report.chapter import Chapter
from ensembench.report.manuscript.exhibits import Exhibits
from ensembench.report.manuscript.markdown import Reader
from ensembench.report.manuscript.numbers import Numbers
from ensembench.report.manuscript.rivals import Rivals
from ensembench.report.manuscript.selection import Library
from ensembench.report.manuscript.source import ManuscriptError, Source
from ensembench.report.manuscript.template import Template


@dataclass(frozen=True)
class Paper:
    """A manuscript that has been filled in."""

    document: doc.Document
    # A line for each claim that fails and each result that is absent, with its place.
    stale: list[str]
    # The experiments that it asked about, and those among them that have no results.
    uses: list[str]
    lacks: list[str]
    # By the key of each figure drawn for it alone: its experiment, and the choices behind it.
    recipes: dict[str, tuple[str, str]]


def read_paper(
    source: Source, experiments: Collection[str], chapter: Callable[[str], Chapter]
) -> Paper:
    """Fill a manuscript in. `chapter` opens one of the `experiments`, if the text asks for it."""
    template = Template(source)
    library = Library(template, experiments, chapter)
    exhibits = Exhibits(library)
    template.offer(
        Numbers(library).functions() | Rivals(library).functions() | exhibits.functions()
    )
    template.filters["name"] = library.name
    above = "\n" * source.place_of("abstract").line
    try:
        abstract, body = template.run(above + source.abstract), template.run(source.body)
    except ManuscriptError as error:
        # What is made of absent results can fail in any way, so the cause comes first.
        if needed := [name for name in source.experiments if name not in experiments]:
            raise source.place_of("experiments").error(
                f"there are no results of {w.listing(needed)}, which the paper needs. Without "
                f"them it stops at {error}"
            ) from None
        raise
    reader = Reader(template)
    blocks = reader.blocks(body)
    summary = reader.text(abstract) if source.abstract else ""
    title: doc.Text = source.title
    if not title and _is_title(blocks):
        title = blocks.pop(0).text  # type: ignore[union-attr]
        blocks = [_promoted(block) for block in blocks]
    if not summary and blocks and _is_heading(blocks[0], "abstract"):
        del blocks[0]
        summary = []
        while blocks and isinstance(first := blocks[0], doc.Paragraph):
            summary = [summary, " ", first.text] if summary else [first.text]
            del blocks[0]
    # The bibliography comes with its own heading.
    if blocks and _is_heading(blocks[-1], "references"):
        del blocks[-1]
    reader.check(absent=exhibits.absent)
    document = doc.Document(
        doc.plain(title) or "Untitled",
        blocks,
        source.subtitle,
        summary,
        source.contents,
        source.authors,
        source.date,
        paper=True,
    )
    uses = sorted({*library.asked, *source.experiments})
    lacks = [name for name in uses if name not in experiments]
    return Paper(document, template.stale, uses, lacks, exhibits.recipes)


def _is_heading(block: doc.Block, word: str) -> bool:
    return isinstance(block, doc.Heading) and doc.plain(block.text).lower() == word


def _is_title(blocks: list[doc.Block]) -> bool:
    """Does the text open with its only heading of level 1?"""
    top = [block for block in blocks if isinstance(block, doc.Heading) and block.level == 1]
    return len(top) == 1 and top[0] is blocks[0] and top[0].key is None


def _promoted(block: doc.Block) -> doc.Block:
    if isinstance(block, doc.Heading):
        return doc.Heading(block.text, block.level - 1, block.key)
    return block
