"""The document model: what a report says, apart from how a format shows it.

A plain `str` is always text: every renderer escapes it. Markup exists only as the classes here.
Wherever `Text` is asked for, give a string, one inline element, or a list of them:

    Paragraph(["The width ", Math("gamma = 1 / d"), " is used in ", Ref(table.key), "."])

Nothing is added between the pieces, so spaces are yours to write. Tables and figures are also
written as LaTeX files that stand alone, so outside a manuscript their cells and captions take no
`Ref` or `Cite`. Unicode (γ, χ², ≤, ±) is easier there than `Math`.

`render.render(document)` gives the PDF and the web page; `wording` formats numbers and lists.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

FULL_WIDTH = 6.5  # inches: the text width of the PDF
HALF_WIDTH = 3.25  # one column of a two-column paper
NARROW_WIDTH = 4.4  # still legible when a phone shows all of it


@dataclass(frozen=True)
class Emph:
    text: "Text"


@dataclass(frozen=True)
class Strong:
    text: "Text"


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Link:
    text: "Text"
    url: str


@dataclass(frozen=True)
class Stale:
    """Highlighted, as text that the results no longer support."""

    text: "Text"


@dataclass(frozen=True)
class Math:
    """One formula in both notations, without the dollars. Never put users' text in it."""

    typst: str
    latex: str


@dataclass(frozen=True)
class Ref:
    """Becomes "Table 3", "Figure 2", "Algorithm 1", "Equation 4" or "Section 2.1", linked.

    The block with that key must be in the same document.
    """

    key: str


@dataclass(frozen=True)
class Reference:
    """An entry of the bibliography, which lists what is cited in order of first citation."""

    key: str
    text: "Text"


@dataclass(frozen=True)
class Cite:
    """Becomes "[3]", linked to the bibliography. For prose only."""

    reference: Reference


Inline: TypeAlias = str | Emph | Strong | Code | Link | Stale | Math | Ref | Cite
Text: TypeAlias = "Inline | Sequence[Text]"


@dataclass(frozen=True)
class Heading:
    """Levels 1 and 2 are numbered, level 3 is not. `key` lets a `Ref` point here."""

    text: Text
    level: int = 1
    key: str | None = None
    new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Appendices:
    """The bibliography stands here, and the sections after it are lettered."""


@dataclass(frozen=True)
class Listing:
    code: str


@dataclass(frozen=True)
class Equation:
    """Display maths. Numbered if it has a key."""

    formula: Math
    key: str | None = None


@dataclass(frozen=True)
class Items:
    """`below` holds the lists that are nested under some items, by the item's position."""

    items: Sequence[Text]
    numbered: bool = False
    below: Mapping[int, "Items"] = field(default_factory=dict)


@dataclass(frozen=True)
class Algorithm:
    """Pseudo-code. `header` holds unnumbered lines (inputs, output); `steps` (indent, text)."""

    key: str
    caption: Text
    header: Sequence[Text]
    steps: Sequence[tuple[int, Text]]


@dataclass(frozen=True)
class Cell:
    """`mark` is a superscript such as "†". `sort` orders the column on the web page."""

    text: Text
    bold: bool = False
    mark: str = ""
    sort: float | None = None


@dataclass(frozen=True)
class Column:
    """A column that may `wrap` holds prose, and is narrowed before a table is split."""

    header: Text
    align: Literal["left", "right"] = "right"
    wrap: bool = False


Row: TypeAlias = "Sequence[Cell | Text]"


@dataclass(frozen=True)
class Table:
    """A numbered table, also written to tables/<key>.tex. Make `key` with `names.key`.

    One that is too wide or too long for the page is split into panels, each of which repeats the
    first `stub` columns. `footer` rows stand under a rule and are never sorted. `note` explains
    the marks, and follows the caption. A `wide` table gets a landscape page of the PDF.
    """

    key: str
    caption: Text
    columns: Sequence[Column]
    rows: Sequence[Row]
    footer: Sequence[Row] = ()
    note: Text = ""
    stub: int = 1
    sortable: bool = True
    wide: bool = False


@dataclass(frozen=True)
class ByMetric:
    """One table for each metric, by the metric's title, the headline first.

    The PDF shows the first, the web page offers the choice, and all are written as LaTeX.
    """

    tables: Mapping[str, Table]

    @property
    def first(self) -> Table:
        return next(iter(self.tables.values()))

    @property
    def key(self) -> str:
        return self.first.key


@dataclass(frozen=True)
class Figure:
    """A numbered figure, also written to figures/<key>.pdf. Make `key` with `names.key`.

    `draw` gets an empty matplotlib figure of `size` inches, with the house style in force and
    constrained layout. It is called later, at most once for a key, so making a `Figure` is free.
    The figure is shown at its true size: keep within `FULL_WIDTH` by 8.5 inches.
    `html` is markup that the web page shows under the picture, such as a slider. It is not
    escaped: whoever makes it escapes users' text.
    """

    key: str
    caption: Text
    draw: Callable[["Canvas"], None] = field(compare=False)
    size: tuple[float, float] = (FULL_WIDTH, 3.0)
    html: str = ""


Exhibit: TypeAlias = Table | ByMetric | Figure
Prose: TypeAlias = Heading | Paragraph | Equation | Items | Listing | Algorithm | Appendices
Block: TypeAlias = Prose | Exhibit


@dataclass(frozen=True)
class Document:
    """In a `paper`, tables and figures float to the top or the foot of a page."""

    title: str
    blocks: Sequence[Block]
    subtitle: Text = ""
    abstract: Text = ""
    contents: bool = False
    authors: Sequence[Text] = ()
    date: str = ""
    paper: bool = False


def inlines(text: Text) -> Iterator[Inline]:
    """The pieces of a text, however its lists are nested."""
    if isinstance(text, Inline):
        yield text
    else:
        for piece in text:
            yield from inlines(piece)


def plain(text: Text) -> str:
    """The text without its markup, references and citations."""
    pieces = []
    for piece in inlines(text):
        match piece:
            case str():
                pieces.append(piece)
            case Emph() | Strong() | Code() | Link() | Stale():
                pieces.append(plain(piece.text))
            case Math():
                pieces.append(piece.typst)
    return "".join(pieces)


def cells(row: Row) -> list[Cell]:
    return [cell if isinstance(cell, Cell) else Cell(cell) for cell in row]


def present(*blocks: Block | None) -> list[Block]:
    """The blocks that there are."""
    return [block for block in blocks if block is not None]


def exhibits(blocks: Iterable[Block]) -> Iterator[Table | Figure]:
    """Every table and figure among the blocks."""
    for block in blocks:
        if isinstance(block, ByMetric):
            yield from block.tables.values()
        elif isinstance(block, Table | Figure):
            yield block
