"""A document as one HTML page that needs no other file and no network."""

import base64
import math
import re
from html import escape
from importlib.resources import files
from urllib.parse import quote

from ensembench.report import document as doc
from ensembench.report.render.formulas import to_svg
from ensembench.report.render.numbering import Numbering, before_appendices
from ensembench.report.render.pictures import Pictures

_LONGEST_NAME = 22  # letters


def to_html(document: doc.Document, pictures: Pictures) -> bytes:
    return _Writer(document, pictures).page().encode(errors="replace")


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


class _Writer:
    def __init__(self, document: doc.Document, pictures: Pictures) -> None:
        self.document = document
        self.pictures = pictures
        self.numbering = Numbering(document)
        self.formulas: dict[tuple[str, bool], int] = {}

    def page(self) -> str:
        document = self.document
        parts = [f"<h1>{escape(document.title)}</h1>"]
        if document.subtitle:
            parts.append(f'<p class="subtitle">{self.text(document.subtitle)}</p>')
        for line in filter(None, [*document.authors, document.date]):
            parts.append(f'<p class="subtitle">{self.text(line)}</p>')
        if document.abstract:
            lead = "Abstract" if document.paper else "Summary"
            parts.append(f'<p class="abstract"><b>{lead}.</b> {self.text(document.abstract)}</p>')
        if document.contents:
            parts.append(self.contents())
        blocks = [self.block(block, position) for position, block in enumerate(document.blocks)]
        parts += blocks[: before_appendices(document)]
        if self.numbering.references:
            entries = "".join(
                f'<li id="reference:{number}">{self.text(reference.text)}</li>'
                for number, reference in enumerate(self.numbering.references.values(), 1)
            )
            parts.append(f'<h2>References</h2><ol class="references">{entries}</ol>')
        parts += blocks[before_appendices(document) :]
        formulas, glyphs = to_svg(list(self.formulas))
        body = re.sub(r"<formula (\d+)>", lambda found: formulas[int(found[1])], "\n".join(parts))
        return (
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f'<link rel="icon" href="data:,">\n<title>{escape(document.title)}</title>\n'
            f"<style>\n{_asset('page.css')}</style>\n</head>\n<body>\n{glyphs}\n"
            f"<main>\n{body}\n</main>\n<script>\n{_asset('page.js')}</script>\n</body>\n</html>\n"
        )

    def contents(self) -> str:
        links = [
            f'<a class="level{block.level}" href="#{block.key or f"section:{position}"}">'
            f"{self.numbering.sections[position]} {self.text(block.text)}</a>"
            for position, block in enumerate(self.document.blocks)
            if isinstance(block, doc.Heading) and block.level <= 2
        ]
        return f'<nav aria-label="Contents">{"".join(links)}</nav>'

    def formula(self, source: str, shown: bool) -> str:
        """A placeholder, so that one run of Typst sets them all."""
        return f"<formula {self.formulas.setdefault((source, shown), len(self.formulas))}>"

    def text(self, text: doc.Text) -> str:
        return "".join(map(self.inline, doc.inlines(text)))

    def inline(self, piece: doc.Inline) -> str:
        match piece:
            case str():
                return escape(piece, quote=False)
            case doc.Emph():
                return f"<em>{self.text(piece.text)}</em>"
            case doc.Strong():
                return f"<strong>{self.text(piece.text)}</strong>"
            case doc.Code():
                return f"<code>{self.text(piece.text)}</code>"
            case doc.Link():
                return f'<a href="{escape(piece.url)}">{self.text(piece.text)}</a>'
            case doc.Stale():
                return f'<mark class="stale">{self.text(piece.text)}</mark>'
            case doc.Math():
                return self.formula(piece.typst, False)
            case doc.Ref():
                return f'<a href="#{piece.key}">{self.numbering.label(piece.key)}</a>'
            case doc.Cite():
                number = self.numbering.cite(piece.reference)
                return f'<a href="#reference:{number}">[{number}]</a>'

    def block(self, block: doc.Block, position: int) -> str:
        match block:
            case doc.Heading():
                tag, anchor = f"h{block.level + 1}", block.key or f"section:{position}"
                title = f"{self.numbering.sections[position]} {self.text(block.text)}".strip()
                return f'<{tag} id="{anchor}">{title}</{tag}>'
            case doc.Paragraph():
                return f"<p>{self.text(block.text)}</p>"
            case doc.Equation():
                formula = self.formula(block.formula.typst, True)
                if not block.key:
                    return f'<div class="equation">{formula}</div>'
                number = f"<span>({self.numbering.number(block.key)})</span>"
                return f'<div class="equation" id="{block.key}">{formula}{number}</div>'
            case doc.Items():
                return self.items(block)
            case doc.Listing():
                return f"<pre><code>{escape(block.code)}</code></pre>"
            case doc.Appendices():
                return ""
            case doc.Algorithm():
                return self.algorithm(block)
            case doc.ByMetric():
                return self.by_metric(block)
            case doc.Table():
                return f'<figure id="{block.key}">{self.table(block, block.key)}</figure>'
            case doc.Figure():
                return self.figure(block)

    def items(self, block: doc.Items) -> str:
        tag = "ol" if block.numbered else "ul"
        below = {place: self.items(nested) for place, nested in block.below.items()}
        items = (f"<li>{self.text(i)}{below.get(at, '')}</li>" for at, i in enumerate(block.items))
        return f"<{tag}>{''.join(items)}</{tag}>"

    def caption(self, key: str, text: doc.Text) -> str:
        return f"<figcaption><b>{self.numbering.label(key)}.</b> {self.text(text)}</figcaption>"

    def algorithm(self, block: doc.Algorithm) -> str:
        header = "".join(f"<p>{self.text(line)}</p>" for line in block.header)
        steps = "".join(
            f'<li style="padding-left:{1.4 * indent:g}em">{self.text(step)}</li>'
            for indent, step in block.steps
        )
        body = f"{self.caption(block.key, block.caption)}{header}<ol>{steps}</ol>"
        return f'<figure class="algorithm" id="{block.key}">{body}</figure>'

    def figure(self, figure: doc.Figure) -> str:
        picture = self.pictures[figure.key]
        if picture.web_format == "svg":
            source = "image/svg+xml," + quote(picture.web, safe=' /:=;,()<>"+')
        else:
            source = "image/png;base64," + base64.b64encode(picture.web).decode()
        width = min(100, 100 * figure.size[0] / doc.FULL_WIDTH)
        alt = escape(doc.plain(figure.caption))
        look = f"--share:{width:.0f}%;--printed:{figure.size[0]:.2f}in"
        image = f"""<div style="{look}"><img alt="{alt}" src='data:{source}'></div>"""
        image = f'<div class="picture">{image}</div>'
        caption = self.caption(figure.key, figure.caption)
        return f'<figure id="{figure.key}">{image}{figure.html}{caption}</figure>'

    def by_metric(self, block: doc.ByMetric) -> str:
        options = "".join(f"<option>{escape(title)}</option>" for title in block.tables)
        tables = "".join(
            f"<figure{' hidden' if index else ''}>{self.table(table, block.key)}</figure>"
            for index, table in enumerate(block.tables.values())
        )
        choice = f'<label>Metric <select autocomplete="off">{options}</select></label>'
        return f'<div class="by-metric" id="{block.key}">{choice}{tables}</div>'

    def table(self, table: doc.Table, key: str) -> str:
        kinds = [
            ' class="prose"' if column.wrap else ' class="left"' if column.align == "left" else ""
            for column in table.columns
        ]

        # A first column stays in view as the others scroll, so it must leave them room.
        names = [doc.plain(doc.cells(entries)[0].text) for entries in table.rows]
        if not table.columns[0].wrap and max(map(len, names), default=0) > _LONGEST_NAME:
            kinds[0] = ' class="left long"'

        def row(entries: doc.Row) -> str:
            return f"<tr>{''.join(map(self.cell, doc.cells(entries), kinds))}</tr>\n"

        heading = (
            '<th scope="col"{}><button>{}</button></th>' if table.sortable else "<th{}>{}</th>"
        )
        header = "".join(
            heading.format(kind, self.text(column.header))
            for column, kind in zip(table.columns, kinds, strict=True)
        )
        return (
            f'{self.caption(key, [table.caption, " ", table.note])}<p class="hint" hidden></p>'
            '<div class="scroll"><table>'
            f"<thead><tr>{header}</tr></thead><tbody>{''.join(map(row, table.rows))}</tbody>"
            f"<tfoot>{''.join(map(row, table.footer))}</tfoot></table></div>"
        )

    def cell(self, cell: doc.Cell, kind: str) -> str:
        text = f"<b>{self.text(cell.text)}</b>" if cell.bold else self.text(cell.text)
        mark = f"<sup>{escape(cell.mark)}</sup>" if cell.mark else ""
        known = cell.sort is not None and math.isfinite(cell.sort)
        sort = f' data-sort="{cell.sort:.7g}"' if known else ""
        return f"<td{kind}{sort}>{text}{mark}</td>"
