"""A document as PDF, HTML, LaTeX and terminal output."""

from ensembench.report.document import Document, Figure
from ensembench.report.render.pdf import to_pdf
from ensembench.report.render.pictures import Pictures, picture
from ensembench.report.render.web import to_html


def render(document: Document, pictures: Pictures | None = None) -> tuple[bytes, bytes]:
    """The PDF and the web page. Figures that are not among `pictures` are drawn."""
    drawn = dict(pictures or {})
    for block in document.blocks:
        if isinstance(block, Figure) and block.key not in drawn:
            drawn[block.key] = picture(block)
    return to_pdf(document, drawn), to_html(document, drawn)
