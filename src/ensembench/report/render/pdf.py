"""A document as a PDF, through Typst."""

import math
import re
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import typst

from ensembench.report import document as doc
from ensembench.report.render import fonts
from ensembench.report.render.numbering import Numbering, before_appendices
from ensembench.report.render.panels import PAPER, WIDEST_WORD, Panel, breakable, panels
from ensembench.report.render.pictures import Pictures

# In ems. Libertinus is narrower than LaTeX's font, so a panel of the PDF holds more columns.
_NARROWER = {" ": 0.25, "±": 0.56, "−": 0.56, "<": 0.56, ".": 0.23, "/": 0.33, "_": 0.5}
_NARROWER |= dict.fromkeys("0123456789", 0.47)


def _points(cell: doc.Cell) -> float:
    ems = sum(_NARROWER.get(c) or fonts.em_width(c) for c in doc.plain(cell.text))
    return 8.5 * ems * (1.1 if cell.bold else 1)


_PAGE = replace(PAPER, measure=_points, smallest=7 / 8.5)
_MANY_COLUMNS = 8
_LANDSCAPE = replace(_PAGE, width=705, lines=33)


def to_pdf(document: doc.Document, pictures: Pictures) -> bytes:
    source = _Writer(document).source()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "main.typ").write_text(source, encoding="utf-8", errors="replace")
        for block in document.blocks:
            if isinstance(block, doc.Figure):
                (folder / f"{block.key}.pdf").write_bytes(pictures[block.key].pdf)
        for font in [fonts.DEJAVU, *fonts.extra_fonts(source)]:
            shutil.copy(font, folder)
        # Tags would triple the size of a document that is mostly tables.
        compiler = typst.Compiler(
            folder / "main.typ", font_paths=[folder], ignore_system_fonts=True
        )
        pdf = compiler.compile(format="pdf", pdf_tags=False)
    assert isinstance(pdf, bytes)
    return pdf


def _string(text: str) -> str:
    """A Typst string, in which nothing is markup."""
    text = re.sub(r"[\x00-\x1f\x7f]", " ", text)
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _array(items: Iterable[str]) -> str:
    return "(" + "".join(f"{item}," for item in items) + ")"


def _anchor(key: str | None) -> str:
    return f"#metadata(none)#label({_string(key)});" if key else ""


class _Writer:
    def __init__(self, document: doc.Document) -> None:
        self.document = document
        self.numbering = Numbering(document)
        self.floating = document.paper

    def source(self) -> str:
        document = self.document
        parts = [
            files(__package__).joinpath("preamble.typ").read_text(encoding="utf-8"),
            f"#set document(title: {_string(document.title)}, date: none, "
            f"author: {_array(_string(doc.plain(author)) for author in document.authors)})",
            "#align(center, par(justify: false, "
            f"text(size: 18pt, weight: 700, {self.text(document.title)})))",
        ]
        for line in filter(None, [document.subtitle, *document.authors, document.date]):
            parts.append(f"#align(center, par(justify: false, {self.text(line)}))")
        if document.abstract:
            lead = doc.Strong("Abstract. " if document.paper else "Summary. ")
            abstract = self.text([lead, document.abstract])
            parts.append(f"#pad(x: 1.2cm, y: 0.6em, text(size: 10pt, {abstract}))")
        if document.contents:
            parts.append("#contents" if document.paper else "#outline()\n#pagebreak(weak: true)")
        blocks = [self.block(block, position) for position, block in enumerate(document.blocks)]
        parts += [*blocks[: before_appendices(document)], "#place.flush()"]
        if self.numbering.references:
            entries = [
                f"[{_anchor(f'reference:{n}')}\\[{n}\\]], {self.text(reference.text)}"
                for n, reference in enumerate(self.numbering.references.values(), 1)
            ]
            parts.append(f"#references({_array(entries)})")
        return "\n\n".join([*parts, *blocks[before_appendices(document) :]])

    def text(self, text: doc.Text, room: float = WIDEST_WORD) -> str:
        """Typst content. A word wider than `room` points may be broken anywhere."""
        return "[" + "".join(self.inline(piece, room) for piece in doc.inlines(text)) + "]"

    def inline(self, piece: doc.Inline, room: float) -> str:
        match piece:
            case str():
                return f"#{_string(breakable(piece, room))};"
            case doc.Emph():
                return f"#emph({self.text(piece.text, room)});"
            case doc.Strong():
                return f"#strong({self.text(piece.text, room)});"
            case doc.Code():
                return f"#raw({_string(piece.text)});"
            case doc.Link():
                return f"#link({_string(piece.url)}, {self.text(piece.text, room)});"
            case doc.Stale():
                return f"#stale({self.text(piece.text, room)});"
            case doc.Math():
                return f"${piece.typst.strip()}$"
            case doc.Ref():
                label = self.numbering.label(piece.key)
                return f"#link(label({_string(piece.key)}), {_string(label)});"
            case doc.Cite():
                number = self.numbering.cite(piece.reference)
                return f'#link(label("reference:{number}"), "[{number}]");'

    def block(self, block: doc.Block, position: int) -> str:
        match block:
            case doc.Heading():
                number = self.numbering.sections[position]
                numbering = f"(..) => {_string(number)}" if number else "none"
                heading = f"level: {block.level}, numbering: {numbering}, {self.text(block.text)}"
                page = "#pagebreak(weak: true)\n" if block.new_page else ""
                label = f"#label({_string(block.key)})" if block.key else ""
                return f"{page}#heading({heading}){label}"
            case doc.Paragraph():
                paragraph = f"par({self.text(block.text)})"
                # A bold lead on its own stays on the page of what it introduces.
                is_lead = isinstance(block.text, doc.Strong)
                return f"#block(sticky: true, {paragraph})" if is_lead else f"#{paragraph}"
            case doc.Equation():
                formula = f"$ {block.formula.typst} $"
                if not block.key:
                    return formula
                number = f'(..) => "({self.numbering.number(block.key)})"'
                equation = f"#math.equation(block: true, numbering: {number}, {formula}.body)"
                return f"{equation}#label({_string(block.key)})"
            case doc.Items():
                return f"#{self.items(block)}"
            case doc.Listing():
                lines = _array(map(_string, block.code.expandtabs(4).splitlines() or [""]))
                return f'#raw(block: true, {lines}.join("\\n"))'
            case doc.Appendices():
                self.floating = False
                return ""
            case doc.Algorithm():
                lead = doc.Strong(f"{self.numbering.label(block.key)}. ")
                title = f"[{_anchor(block.key)}#{self.text([lead, block.caption])}]"
                steps = _array(f"({indent}, {self.text(step)})" for indent, step in block.steps)
                header = _array(map(self.text, block.header))
                return self.exhibit(f"#algorithm({title}, {header}, {steps})")
            case doc.ByMetric():
                return self.table(block.first)
            case doc.Table():
                return self.table(block)
            case doc.Figure():
                width = min(block.size[0], doc.FULL_WIDTH)
                image = f"#align(center, image({_string(block.key + '.pdf')}, width: {width}in))"
                caption = self.caption(block.key, ".", block.caption)
                return self.exhibit(f"{_anchor(block.key)}{image}#v(-0.4em){caption}")

    def exhibit(self, content: str) -> str:
        return f"#{'floating' if self.floating else 'exhibit'}[{content}]"

    def items(self, block: doc.Items) -> str:
        below = {place: f"+{self.items(nested)}" for place, nested in block.below.items()}
        items = (self.text(item) + below.get(place, "") for place, item in enumerate(block.items))
        return f"{'enum' if block.numbered else 'list'}(..{_array(items)})"

    def caption(self, key: str, suffix: str, text: doc.Text) -> str:
        return f"#caption({_string(self.numbering.label(key) + suffix)}, {self.text(text)})"

    def table(self, table: doc.Table) -> str:
        first = _anchor(table.key) + self.caption(table.key, ".", [table.caption, " ", table.note])
        later = self.caption(table.key, ", continued.", "")
        parts = panels(table, _LANDSCAPE if table.wide else _PAGE)
        # Panels of one table are spread to the same width, and so are many columns.
        fewest = min(len(part.columns) for part in parts)
        spread = fewest in range(4, len(table.columns)) or fewest >= _MANY_COLUMNS
        shown = [(later if i else first) + self.panel(part, spread) for i, part in enumerate(parts)]
        if table.wide:
            return f"#page(flipped: true)[{''.join(f'#exhibit[{each}]' for each in shown)}]"
        return "\n".join(map(self.exhibit, shown))

    def panel(self, panel: Panel, spread: bool) -> str:
        def content(rows: list[list[doc.Cell]]) -> str:
            return _array(c for row in rows for c in map(self.cell, row, panel.widths))

        # In ems, so that they shrink with the type.
        half = panel.gap / 2 / 8.5
        insets = [
            half * ((at > 0) + (at < len(panel.widths) - 1)) for at in range(len(panel.widths))
        ]
        widths = _array(
            "auto" if width is None else f"{width / 8.5 + inset:.2f}em"
            for width, inset in zip(panel.widths, insets, strict=True)
        )
        aligns = _array(column.align for column in panel.columns)
        header = _array(
            ("turned" if turned else "") + self.cell(doc.Cell(column.header), width)
            for column, width, turned in zip(panel.columns, panel.widths, panel.turned, strict=True)
        )
        rows = f"{header}, {content(panel.rows)}, {content(panel.footer)}"
        look = f"{8.5 * panel.scale:.2f}pt, {half:.3f}em, {'1fr' if spread else '0pt'}"
        return f"#panel({look}, {widths}, {aligns}, {rows})"

    def cell(self, cell: doc.Cell, width: float | None) -> str:
        text = self.text(doc.Strong(cell.text) if cell.bold else cell.text, width or math.inf)
        return f"{text}+mark({_string(cell.mark)})" if cell.mark else text
