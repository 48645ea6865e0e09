"""Markdown as the blocks of a document."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode as Node
from matplotlib.figure import Figure as Canvas
from mdit_py_plugins.dollarmath import dollarmath_plugin
from PIL import Image

from ensembench.core.errors import InputError, suggest
from ensembench.report import document as doc
from ensembench.report import names
from ensembench.report.manuscript import maths
from ensembench.report.manuscript.bibliography import Bibliography
from ensembench.report.manuscript.source import ManuscriptError
from ensembench.report.manuscript.template import SLOT, STALE_FROM, STALE_TO, Placed, Template
from ensembench.report.render import latex

T = TypeVar("T")

_LABEL = re.compile("\\s*\\{\ue000#([\\w:.-]+)\\}")
_PIECES = re.compile(
    f"{SLOT.pattern}|([{STALE_FROM}{STALE_TO}])|\\[#([\\w:.-]+)\\]|\\[(@[^\\]]+)\\]"
)
_NUMBER = re.compile(r"[+−-]?[\d,]*\.?\d+")
_CURRENCY = re.compile(
    r"""(?<=[A-Z]) \$ (?! \d+\$ ) (?= [\d\ue000,.;:)/] )           # US$5, or "in US$,"
      | \$ (?= [\d\ue000] [^$\\]* (?: \$[\d\ue000] | [(\[]\$ ) )  # $5-$10, or $5 ($x$)
      | (?<=[\d\ue001]) \$ (?= [^$\\^_]+ [\d\ue001] \$ )          # 5$-10$""",
    re.VERBOSE,
)
_PROSE = 28  # characters: a column of longer cells may wrap
_PICTURE_DPI = 150


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True})
    # Indented text is prose: a template's loops and conditions are often indented.
    parser.enable(["table", "smartquotes"]).disable("code")
    parser.use(partial(dollarmath_plugin, allow_space=False, double_inline=True))
    parser.inline.ruler.before("math_inline", "currency", _currency)
    return parser


def _currency(state: StateInline, silent: bool) -> bool:
    """A rule of the parser, which takes the dollar sign of a price as text."""
    if not _CURRENCY.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += "$"
    state.pos += 1
    return True


class Reader:
    """A reader of one manuscript's Markdown. Call `check` after the last `blocks` or `text`."""

    def __init__(self, template: Template) -> None:
        self._source, self._slots = template.source, template.slots
        self._parser, self._bibliography = _parser(), Bibliography(template.source)
        self._stale = 0
        self._referred: list[str] = []
        self._defined: set[str] = set()
        self._keys: dict[str, str] = {}
        for placed in (each for slot in self._slots if isinstance(slot, list) for each in slot):
            if placed.label in self._keys or placed.exhibit.key in self._keys.values():
                raise placed.place.error(f"{placed.label} is in the paper twice.")
            self._keys[placed.label] = placed.exhibit.key

    def check(self, absent: bool) -> None:
        """Refuse a reference to no label, unless results are `absent` and its table with them."""
        for label in self._referred:
            if label not in self._defined and not absent:
                hint = suggest(label, self._defined)
                raise self._source.find(f"[#{label}]").error(
                    f"nothing is labelled {label!r}. {hint}"
                )

    def text(self, markdown: str) -> doc.Text:
        return self._inlines(Node(self._parser.parseInline(markdown.strip())).children)

    def blocks(self, markdown: str) -> list[doc.Block]:
        # Display maths right under a line of text would be read as part of that paragraph.
        markdown = re.sub(r"(?ms)^\$\$(?:(?!\n\n).)*?\$\$[^\n$]*$", r"\n\g<0>\n", markdown)
        self._labels = {*self._keys, *_LABEL.findall(markdown)}
        self._labels |= set(re.findall(r"\$\$ *\(([\w:.-]+)\)", markdown))
        return list(self._blocks(Node(self._parser.parse(markdown)).children))

    def _blocks(self, nodes: Sequence[Node]) -> Iterator[doc.Block]:
        waiting = list(nodes)
        while waiting:
            node = waiting.pop(0)
            following = waiting[0].type if waiting else ""
            if _opens(node, "Table:") and following == "table":
                yield self._table(waiting.pop(0), node)
            elif node.type == "table":
                captioned = waiting and _opens(waiting[0], "Table:")
                claimed = len(waiting) > 1 and waiting[1].type == "table"
                yield self._table(node, waiting.pop(0) if captioned and not claimed else None)
            elif _opens(node, "Algorithm:") and following.endswith("list"):
                yield self._algorithm(node, waiting.pop(0))
            else:
                yield from self._block(node)

    def _block(self, node: Node) -> Iterator[doc.Block]:
        match node.type:
            case "heading":
                title, key = self._labelled(_content(node))
                yield doc.Heading(self.text(title), min(int(node.tag[1]), 3), key)
            case "paragraph":
                yield from self._paragraph(node)
            case "math_block" | "math_block_label":
                key = self._define(node.info) if node.type.endswith("label") else None
                yield doc.Equation(self._formula(node.content), key)
            case "bullet_list" | "ordered_list":
                yield self._items(node)
            case "fence":
                yield doc.Listing(self._verbatim(node.content))
            case "blockquote":
                for block in self._blocks(node.children):
                    quoted = isinstance(block, doc.Paragraph)
                    yield doc.Paragraph(doc.Emph(block.text)) if quoted else block  # type: ignore[union-attr]

    def _paragraph(self, node: Node) -> Iterator[doc.Block]:
        content, pieces = _content(node), node.children[0].children
        slot = SLOT.fullmatch(content)
        if slot and isinstance(placed := self._slots[int(slot[1])], list):
            yield from map(self._exhibit, placed)
        elif content == r"\appendix":
            yield doc.Appendices()
        elif pieces and pieces[0].type == "image":
            yield self._picture(pieces[0], self._labelled(content)[1])
        elif any(doc.inlines(text := self._inlines(node.children))):
            yield doc.Paragraph(text)

    def _exhibit(self, placed: Placed) -> doc.Exhibit:
        self._defined.add(placed.label)
        if placed.caption is None:
            return placed.exhibit
        caption = self.text(placed.caption)
        if isinstance(placed.exhibit, doc.ByMetric):
            title, first = next(iter(placed.exhibit.tables.items()))
            return doc.ByMetric({**placed.exhibit.tables, title: replace(first, caption=caption)})
        return replace(placed.exhibit, caption=caption)

    def _labelled(self, content: str) -> tuple[str, str | None]:
        found = _LABEL.search(content)
        return _LABEL.sub("", content), self._define(found[1]) if found else None

    def _define(self, label: str) -> str:
        if label in self._defined or label in self._keys:
            raise self._source.find(label, last=True).error(f"two things are labelled {label!r}.")
        self._defined.add(label)
        return paper_key(label)

    def _unlabelled(self) -> str:
        return self._define(f"unlabelled-{len(self._defined)}")

    def _items(self, node: Node) -> doc.Items:
        items: list[doc.Text] = []
        below = {}
        for item in node.children:
            parts: list[doc.Text] = []
            for block in self._blocks(item.children):
                if isinstance(block, doc.Items):
                    below[len(items)] = block
                elif isinstance(block, doc.Paragraph | doc.Equation):
                    text = block.text if isinstance(block, doc.Paragraph) else block.formula
                    parts += [" ", text] if parts else [text]
                else:
                    place = self._source.find(_written(_content(item.children[0])))
                    raise place.error("a list can hold only text, formulas and other lists.")
            items.append(parts)
        return doc.Items(items, node.type == "ordered_list", below)

    def _algorithm(self, opening: Node, steps: Node) -> doc.Algorithm:
        def flat(block: doc.Items, indent: int) -> Iterator[tuple[int, doc.Text]]:
            for place, step in enumerate(block.items):
                yield indent, step
                if place in block.below:
                    yield from flat(block.below[place], indent + 1)

        content, key = self._labelled(_content(opening).removeprefix("Algorithm:"))
        caption, *header = map(self.text, content.split("\n"))
        lines = list(flat(self._items(steps), 0))
        return doc.Algorithm(key or self._unlabelled(), caption, header, lines)

    def _table(self, node: Node, opening: Node | None) -> doc.Table:
        content, key = self._labelled(_content(opening).removeprefix("Table:") if opening else "")
        caption = self.text(content)
        lines = [line for part in node.children for line in part.children]
        header, *rows = ([self._inlines(cell.children) for cell in line.children] for line in lines)
        columns = []
        for place, cell in enumerate(lines[0].children):
            left = "right" not in str(cell.attrs.get("style"))
            wrap = left and any(len(doc.plain(row[place])) > _PROSE for row in rows)
            columns.append(doc.Column(header[place], "left" if left else "right", wrap))
        return doc.Table(key or self._unlabelled(), caption, columns, rows)

    def _picture(self, node: Node, key: str | None) -> doc.Figure:
        name = self._parser.normalizeLinkText(str(node.attrs["src"]))
        try:
            with Image.open(self._source.file(name)) as opened:
                pixels = np.asarray(opened.convert("RGBA"))
        except (OSError, InputError) as error:
            problem = f"cannot show {name}, which must be a PNG or JPEG file beside the paper"
            raise self._source.find(name).error(f"{problem}: {error}") from None

        def draw(canvas: Canvas) -> None:
            canvas.set_layout_engine("none")
            axes = canvas.add_axes((0, 0, 1, 1))
            axes.imshow(pixels, interpolation="none")
            axes.set_axis_off()

        height, width = np.array(pixels.shape[:2]) / _PICTURE_DPI
        scale = min(1, doc.FULL_WIDTH / width, 8 / height)
        size = (float(scale * width), float(scale * height))
        return doc.Figure(key or self._unlabelled(), self._inlines(node.children), draw, size)

    def _inlines(self, nodes: Sequence[Node]) -> list[doc.Text]:
        return [piece for node in nodes for piece in self._inline(node)]

    def _inline(self, node: Node) -> Iterator[doc.Text]:
        match node.type:
            case "text":
                yield from self._pieces(node.content)
            case "softbreak" | "hardbreak":
                yield self._marked(" ")
            case "code_inline":
                yield self._marked(doc.Code(self._verbatim(node.content)))
            case "math_inline" | "math_inline_double":
                yield self._marked(self._formula(node.content))
            case "em":
                yield doc.Emph(self._inlines(node.children))
            case "strong":
                yield doc.Strong(self._inlines(node.children))
            case "link":
                yield doc.Link(self._inlines(node.children), str(node.attrs["href"]) or "#")
            case "image":
                place = self._source.find(str(node.attrs["src"]))
                raise place.error("a picture needs a paragraph of its own.")
            case _:
                yield from self._inlines(node.children)

    def _pieces(self, content: str) -> Iterator[doc.Text]:
        end = 0
        for found in _PIECES.finditer(content):
            yield self._marked(self._verbatim(content[end : found.start()]))
            end = found.end()
            slot, edge, label, cited = found.groups()
            if edge:
                self._stale += 1 if edge == STALE_FROM else -1
            elif label:
                self._referred.append(label)
                known = label in self._labels
                key = self._keys.get(label) or paper_key(label)
                yield self._marked(doc.Ref(key)) if known else doc.Stale("??")
            elif cited:
                for place, key in enumerate(re.split(r"\s*[;,]\s*(?=@)", cited)):
                    key, comma, where = key[1:].partition(",")
                    reference = self._located(f"@{key}", self._bibliography.reference, key.strip())
                    yield self._marked([", " if place else "", doc.Cite(reference), comma + where])
            elif not isinstance(value := self._slots[int(slot)], list):
                yield self._marked(value)
        yield self._marked(self._verbatim(content[end:]))

    def _marked(self, text: doc.Text) -> doc.Text:
        return doc.Stale(text) if self._stale and text else text

    def _verbatim(self, content: str, write: Callable[[str], str] = str) -> str:
        def filled(slot: re.Match[str]) -> str:
            value = self._slots[int(slot[1])]
            return "" if isinstance(value, list) else write(doc.plain(value))

        self._stale += content.count(STALE_FROM) - content.count(STALE_TO)
        return re.sub("[\ue000-\ue003]", "", SLOT.sub(filled, content))

    def _formula(self, content: str) -> doc.Math:
        def written(value: str) -> str:
            if _NUMBER.fullmatch(value):
                return value.replace("−", "-").replace(",", "{,}")
            if latex.escape(value).replace(r"\_", "_") != value:
                raise InputError(
                    f"{value!r} cannot stand in a formula: put it outside the dollars."
                )
            return rf"\text{{{latex.escape(value)}}}"

        def converted(content: str) -> doc.Math:
            return maths.formula(self._verbatim(content, written))

        return self._located(_written(content), converted, content)

    def _located(self, snippet: str, read: Callable[[str], T], text: str) -> T:
        try:
            return read(text)
        except ManuscriptError:
            raise
        except InputError as error:
            raise self._source.find(snippet).error(error) from None


def paper_key(label: str) -> str:
    """The key of something that the paper labels. No experiment's key has this form."""
    return f"paper__{names.key(label)}"


def _content(node: Node) -> str:
    return node.children[0].content if node.children else ""


def _opens(node: Node, word: str) -> bool:
    return node.type == "paragraph" and _content(node).startswith(word)


def _written(content: str) -> str:
    """The longest run of the text that is as its author typed it."""
    return max(re.split("\ue000\\d*\ue001?|[\ue002\ue003\n]", content), key=len).strip()
