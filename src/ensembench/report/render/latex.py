"""Tables and figures as LaTeX, ready to `\\input`. They need booktabs and graphicx, no more."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from matplotlib.font_manager import FontProperties
from matplotlib.path import Path as Outline
from matplotlib.textpath import TextPath

from ensembench.report import document as doc
from ensembench.report.names import key
from ensembench.report.render import fonts
from ensembench.report.render.numbering import Numbering
from ensembench.report.render.panels import PAPER, WIDEST_WORD, Panel, breakable, panels

_GREEK = (
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi "
    "πpi ρrho ςvarsigma σsigma τtau υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta "
    "ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega"
)
_SYMBOLS = (
    "±pm ×times ≤leq ≥geq ≈approx ≠neq ∞infty ∈in →rightarrow ←leftarrow ↓downarrow ‖Vert ℓell "
    "√surd †dagger"
)
_MATH = {entry[0]: "\\" + entry[1:] for entry in f"{_GREEK} {_SYMBOLS}".split()}
_MATH |= {"−": "-", "′": "'"}
_MATH |= {raised: f"^{{{c}}}" for raised, c in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-", strict=True)}
_MATH |= {lowered: f"_{{{c}}}" for lowered, c in zip("₀₁₂₃₄₅₆₇₈₉", "0123456789", strict=True)}
_ESCAPES = {
    **{c: "\\" + c for c in "&%$#_{}"},
    **{c: f"${code}$" for c, code in _MATH.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    # After \\ or a rule, LaTeX would read these as options.
    "[": "{[}",
    "*": "{*}",
    "\N{NO-BREAK SPACE}": "~",
    "\N{ZERO WIDTH SPACE}": r"\allowbreak{}",
}

_FONTS = {doc.Emph: "emph", doc.Strong: "textbf", doc.Code: "texttt"}
_COLUMN = 225  # points: the narrowest usual column of a two-column paper

PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,hmargin=2.2cm,vmargin=2.2cm]{geometry}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage{amsmath,amssymb,booktabs,graphicx,color}
\setlength{\belowcaptionskip}{6pt}
\setlength{\emergencystretch}{3em}
"""
_NO_FLOATS = (
    "% With no text to float around, everything stays where it is.\n\\makeatletter\n"
    + "".join(
        rf"\renewenvironment{{{kind}}}[1][]{{\par\noindent\minipage{{\linewidth}}"
        rf"\def\@captype{{{kind.rstrip('*')}}}}}{{\endminipage\par\bigskip}}"
        "\n"
        for kind in ("table", "table*", "figure", "figure*")
    )
    + r"\makeatother\providecommand{\href}[2]{#2}"
)


def escape(typed: str, room: float = WIDEST_WORD) -> str:
    """The text as typed. A word wider than `room` points may be broken anywhere."""
    typed = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", typed))
    escaped = "".join(_ESCAPES.get(character, character) for character in breakable(typed, room))
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # TeX joins -- and ,, into one sign


def text(content: doc.Text, numbering: Numbering | None = None, room: float = WIDEST_WORD) -> str:
    """Only a manuscript's text, which has a `numbering`, may refer to anything."""
    return "".join(_inline(piece, numbering, room) for piece in doc.inlines(content))


def _inline(piece: doc.Inline, numbering: Numbering | None, room: float) -> str:
    match piece:
        case str():
            return escape(piece, room)
        case doc.Emph() | doc.Strong() | doc.Code():
            return rf"\{_FONTS[type(piece)]}{{{text(piece.text, numbering, room)}}}"
        case doc.Stale():
            return rf"\textcolor{{red}}{{{text(piece.text, numbering, room)}}}"
        case doc.Link():
            url = re.sub("[%#]", r"\\\g<0>", quote(piece.url, safe=":/?#@!&=+,;%"))
            return rf"\href{{{url}}}{{{text(piece.text, numbering, room)}}}"
        case doc.Math():
            return rf"\({piece.latex}\)"
        case doc.Ref() if numbering:
            return rf"{numbering.kind(piece.key)}~\ref{{{label(piece.key, numbering)}}}"
        case doc.Cite() if numbering:
            numbering.cite(piece.reference)
            return rf"\cite{{{citation_key(piece.reference)}}}"
    raise ValueError(f"{piece!r} cannot stand in a table or caption, which must also stand alone.")


def label(name: str, numbering: Numbering) -> str:
    return f"{numbering.kind(name)[:3].lower()}:{name}"


def citation_key(reference: doc.Reference) -> str:
    return (
        reference.key if re.fullmatch(r"[\w:.-]+", reference.key, re.ASCII) else key(reference.key)
    )


def table(table: doc.Table, numbering: Numbering | None = None) -> str:
    caption = text([table.caption, " ", table.note], numbering).strip()
    first = rf"\caption{{{caption}}}\label{{tab:{table.key}}}"
    later = r"\addtocounter{table}{-1}\caption{Continued.}"
    parts = panels(table)
    kind = "table*" if max(part.width for part in parts) > _COLUMN else "table"
    return "\n".join(
        f"\\begin{{{kind}}}[htbp]\n{later if index else first}\n"
        f"{_panel(panel, numbering)}\n\\end{{{kind}}}\n"
        for index, panel in enumerate(parts)
    )


def _panel(panel: Panel, numbering: Numbering | None) -> str:
    # Where the text is narrower than the table, columns of prose give way first.
    spare = [max(0, (width or 0) - PAPER.narrowest) for width in panel.widths]

    def cell(cell: doc.Cell, place: int) -> str:
        width = panel.widths[place]
        shown = text(
            doc.Strong(cell.text) if cell.bold else cell.text, numbering, width or math.inf
        )
        if cell.mark:
            shown += rf"\rlap{{\raisebox{{0.2ex}}{{{escape(cell.mark)}}}}}"
        if width is None:
            # After a rule, booktabs may read an opening parenthesis as an option.
            return "{}" + shown if shown.startswith("(") else shown
        size = f"{width:.1f}pt"
        if spare[place]:
            size = rf"\dimexpr{size}-{spare[place] / sum(spare):.3f}\dimen8\relax"
        ragged = r"\raggedright" if panel.columns[place].align == "left" else r"\raggedleft"
        return rf"\parbox[t]{{{size}}}{{{ragged}\strut {shown}\strut}}"

    def line(row: Iterable[doc.Cell]) -> str:
        return " & ".join(cell(each, place) for place, each in enumerate(row)) + r" \\"

    header = (
        rf"\rotatebox{{90}}{{{text(column.header, numbering)}}}"
        if panel.turned[place]
        else cell(doc.Cell(column.header), place)
        for place, column in enumerate(panel.columns)
    )
    excess = (
        rf"\dimen8=\dimexpr{panel.width:.1f}pt-\linewidth\relax\ifdim\dimen8<0pt\dimen8=0pt\fi"
        rf"\ifdim\dimen8>{sum(spare):.1f}pt\dimen8={sum(spare):.1f}pt\fi"
    )
    lines = [
        r"\centering\fontsize{8}{9.5}\selectfont\spaceskip=0.25em plus 0.1em",
        rf"\setlength{{\tabcolsep}}{{{panel.gap / 2:.2f}pt}}",
        *([excess] if any(spare) else []),
        r"\setbox0=\hbox{\begin{tabular}{@{}" + "".join(c.align[0] for c in panel.columns) + "@{}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *map(line, panel.rows),
        *([r"\midrule", *map(line, panel.footer)] if panel.footer else []),
        r"\bottomrule",
        r"\end{tabular}}% shrunk to fit, but not below 7 pt: then it reaches into the margins",
        rf"\dimen2=\ifdim{PAPER.smallest}\wd0>\linewidth{PAPER.smallest}\wd0\else\linewidth\fi\relax",
        r"\makebox[\linewidth]{\ifdim\wd0>\linewidth\resizebox{\dimen2}{!}{\usebox0}\else\usebox0\fi}",
    ]
    return "\n".join(lines)


def figure(figure: doc.Figure, numbering: Numbering | None = None) -> str:
    width = f"{min(figure.size[0], doc.FULL_WIDTH):g}in"
    kind = "figure*" if figure.size[0] > doc.HALF_WIDTH else "figure"
    lines = [
        rf"\begin{{{kind}}}[htbp]",
        r"\centering",
        rf"\includegraphics[width=\ifdim{width}>\linewidth\linewidth\else{width}\fi]"
        rf"{{figures/{figure.key}.pdf}}",
        rf"\caption{{{text(figure.caption, numbering)}}}\label{{fig:{figure.key}}}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def everything(sources: Mapping[str, str]) -> str:
    """A document that includes the sources, which are given by their path."""
    lines = [
        PREAMBLE + _NO_FLOATS,
        *declarations(sources.values()),
        r"\begin{document}",
        *(rf"\input{{{path}}}" for path in sources),
        r"\mbox{}",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def declarations(sources: Iterable[str]) -> list[str]:
    """The lines of a preamble that let pdflatex set every character of the sources."""
    characters = sorted({c for source in sources for c in source if not c.isascii()})
    return [r"\makeatletter", *map(_declare, characters), r"\makeatother"] if characters else []


def _declare(character: str) -> str:
    """Give pdflatex the outline of a character that it has no font for, such as Cyrillic."""
    if font := fonts.font_with(character):
        outline = TextPath((0, 0), character, 1, FontProperties(fname=font))
        drawing = rf"\pdfliteral{{q \f@size\space 0 0 \f@size\space 0 0 cm {_path(outline)} f Q}}"
    else:
        drawing = rf"\rlap{{\scalebox{{0.3}}{{\fbox{{{ord(character):04X}}}}}}}"
    copied = character.encode("utf-16-be").hex()
    glyph = (
        rf"\leavevmode\hbox{{\pdfliteral page{{/Span<</ActualText<FEFF{copied}>>>BDC}}{drawing}"
        rf"\pdfliteral page{{EMC}}\kern{fonts.em_width(character):.3f}em}}"
    )
    name = f"glyph{ord(character):04X}"
    return (
        rf"\@ifundefined{{u8:\detokenize{{{character}}}}}{{\protected\@namedef{{{name}}}{{{glyph}}}"
        rf"\DeclareUnicodeCharacter{{{ord(character):04X}}}{{\@nameuse{{{name}}}}}}}{{}}"
    )


def _path(outline: Outline) -> str:
    steps = []
    curves: Any = outline.iter_bezier() if len(outline) else ()
    for curve, _ in curves:
        points = curve.control_points
        if len(points) == 3:  # PDF has cubic curves only
            points = (points[[0, 0, 2, 2]] + 2 * points[[0, 1, 1, 2]]) / 3
        operator = {1: "m", 2: "l", 4: "c"}[len(points)]
        ends = points if operator == "m" else points[1:]
        steps.append(" ".join(f"{value:.3f}" for value in ends.ravel()) + f" {operator}")
    return " ".join(steps)
