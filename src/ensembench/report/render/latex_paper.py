"""A whole document as LaTeX source, which needs no file but its figures."""

from ensembench.report import document as doc
from ensembench.report.render import latex
from ensembench.report.render.numbering import Numbering, before_appendices

_SETTINGS = r"""\usepackage[hidelinks]{hyperref}
\providecommand{\argmin}{\operatorname*{arg\,min}}
\providecommand{\argmax}{\operatorname*{arg\,max}}
\providecommand{\bm}{\boldsymbol}
\providecommand{\coloneqq}{\mathrel{:=}}\providecommand{\eqqcolon}{\mathrel{=:}}
\providecommand{\lt}{<}\providecommand{\gt}{>}
\providecommand{\mathscr}{\mathcal}
\IfFileExists{cancel.sty}{\usepackage{cancel}}{\let\cancel\not}
\newcounter{algorithm}
\extrafloats{100}
\renewcommand{\topfraction}{0.9}
\renewcommand{\textfraction}{0.07}
\renewcommand{\floatpagefraction}{0.8}
% The tables and figures also suit \documentclass[twocolumn]{article}."""
_HEADINGS = {1: "section", 2: "subsection", 3: "subsubsection*"}


def to_latex(document: doc.Document) -> str:
    return _Writer(document).source()


class _Writer:
    def __init__(self, document: doc.Document) -> None:
        self.document = document
        self.numbering = Numbering(document)

    def source(self) -> str:
        document = self.document
        subtitle = rf"\\[1ex]\large {self.text(document.subtitle)}" if document.subtitle else ""
        authors = r" \and ".join(map(self.text, document.authors))
        parts = [
            rf"\title{{{self.text(document.title)}{subtitle}}}",
            rf"\author{{{authors}}}\date{{{self.text(document.date)}}}",
            "\\begin{document}\n\\maketitle",
        ]
        if document.abstract:
            parts.append(_environment("abstract", self.text(document.abstract)))
        if document.contents:
            parts.append(r"\setcounter{tocdepth}{1}\tableofcontents")
        blocks = [self.block(block) for block in document.blocks]
        parts += blocks[: before_appendices(document)]
        if self.numbering.references:
            entries = (
                rf"\bibitem{{{latex.citation_key(reference)}}} {self.text(reference.text)}"
                for reference in self.numbering.references.values()
            )
            parts.append(_environment("thebibliography", "\n".join(entries), "{99}"))
        parts += [*blocks[before_appendices(document) :], "\\end{document}\n"]
        preamble = "\n".join([latex.PREAMBLE + _SETTINGS, *latex.declarations(parts)])
        return "\n\n".join([preamble, *parts])

    def text(self, text: doc.Text) -> str:
        return latex.text(text, self.numbering)

    def label(self, key: str | None) -> str:
        return rf"\label{{{latex.label(key, self.numbering)}}}" if key else ""

    def block(self, block: doc.Block) -> str:
        match block:
            case doc.Heading():
                command = _HEADINGS[block.level]
                return rf"\{command}{{{self.text(block.text)}}}{self.label(block.key)}"
            case doc.Paragraph():
                return self.text(block.text)
            case doc.Equation():
                kind = "equation" if block.key else "equation*"
                return _environment(kind, block.formula.latex, self.label(block.key))
            case doc.Items():
                return self.items(block)
            case doc.Listing():
                lines = (
                    line.replace(" ", "\xa0") for line in block.code.expandtabs(4).splitlines()
                )
                code = "\\par\n".join(rf"\strut {self.text(line)}" for line in lines)
                return _environment("flushleft", code, r"\ttfamily\small")
            case doc.Algorithm():
                return self.algorithm(block)
            case doc.Appendices():
                return r"\clearpage\appendix"
            case doc.ByMetric():
                return latex.table(block.first, self.numbering)
            case doc.Table():
                return latex.table(block, self.numbering)
            case doc.Figure():
                return latex.figure(block, self.numbering)

    def items(self, block: doc.Items) -> str:
        below = {place: f"\n{self.items(nested)}" for place, nested in block.below.items()}
        items = (rf"\item {self.text(i)}{below.get(at, '')}" for at, i in enumerate(block.items))
        return _environment("enumerate" if block.numbered else "itemize", "\n".join(items))

    def algorithm(self, block: doc.Algorithm) -> str:
        rule = r"\smallskip\hrule\smallskip"
        lines = [
            rf"\refstepcounter{{algorithm}}{self.label(block.key)}{rule}",
            rf"\textbf{{Algorithm~\thealgorithm.}} {self.text(block.caption)}\par{rule}",
            *(rf"{self.text(line)}\par" for line in block.header),
            *(
                rf"\smallskip\makebox[1.5em][r]{{{number}:}}\hspace{{{0.6 + 1.4 * indent:g}em}}"
                rf"{self.text(step)}\par"
                for number, (indent, step) in enumerate(block.steps, 1)
            ),
            rule,
        ]
        return _environment("figure*", "\n".join(lines), r"[htbp]\raggedright")


def _environment(name: str, content: str, options: str = "") -> str:
    return f"\\begin{{{name}}}{options}\n{content}\n\\end{{{name}}}"
