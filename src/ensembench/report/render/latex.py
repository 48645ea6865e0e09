"""Tables and figures as LaTeX, ready to `\\input`. They need booktabs and graphicx, no more."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from matplotlib.font_manager import FontProperties
from matplotlib.path import Path as Outline
from matplotlib.textpath import TextPath

from ensembench.report import document as doc
from ensembench.report.render import fonts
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

_OPENING = r"""\documentclass{article}
\usepackage[a4paper,hmargin=2.2cm,vmargin=2.2cm]{geometry}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage{booktabs,graphicx}
\setlength{\belowcaptionskip}{6pt}
\setlength{\emergencystretch}{3em}
\makeatletter
% With no text to float around, everything stays where it is.
\renewenvironment{table}[1][]{\par\noindent\minipage{\linewidth}\def\@captype{table}}{\endminipage\par\bigskip}
\renewenvironment{figure}[1][]{\par\noindent\minipage{\linewidth}\def\@captype{figure}}{\endminipage\par\bigskip}
"""


def escape(text: str, room: float = WIDEST_WORD) -> str:
    """The text as typed. A word wider than `room` points may be broken anywhere."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", text))
    text = breakable(text, room)
    escaped = "".join(_ESCAPES.get(character, character) for character in text)
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # TeX joins -- and ,, into one sign


def _text(text: doc.Text, room: float = WIDEST_WORD) -> str:
    return "".join(_inline(piece, room) for piece in doc.inlines(text))


def _inline(piece: doc.Inline, room: float) -> str:
    match piece:
        case str():
            return escape(piece, room)
        case doc.Emph():
            return rf"\emph{{{_text(piece.text, room)}}}"
        case doc.Strong():
            return rf"\textbf{{{_text(piece.text, room)}}}"
        case doc.Code():
            return rf"\texttt{{{_text(piece.text, room)}}}"
        case doc.Math(latex=str()):
            return f"${piece.latex}$"
    raise ValueError(f"{piece!r} cannot stand in a table or caption, which must also stand alone.")


def table(table: doc.Table) -> str:
    caption = _text([table.caption, " ", table.note]).strip()
    first = rf"\caption{{{caption}}}\label{{tab:{table.key}}}"
    later = r"\addtocounter{table}{-1}\caption{Continued.}"
    return "\n".join(
        _panel(panel, later if index else first) for index, panel in enumerate(panels(table))
    )


def _panel(panel: Panel, caption: str) -> str:
    def line(row: Iterable[doc.Cell]) -> str:
        return " & ".join(map(_cell, row, panel.columns, panel.widths)) + r" \\"

    lines = [
        r"\begin{table}[htbp]",
        caption,
        rf"\centering\footnotesize\setlength{{\tabcolsep}}{{{PAPER.gap / 2}pt}}",
        r"\setbox0=\hbox{\begin{tabular}{@{}" + "".join(c.align[0] for c in panel.columns) + "@{}}",
        r"\toprule",
        line(doc.Cell(column.header) for column in panel.columns),
        r"\midrule",
        *map(line, panel.rows),
        *([r"\midrule", *map(line, panel.footer)] if panel.footer else []),
        r"\bottomrule",
        r"\end{tabular}}% shrunk only where the text is narrower than 16.5 cm",
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _cell(cell: doc.Cell, column: doc.Column, width: float | None) -> str:
    text = _text(doc.Strong(cell.text) if cell.bold else cell.text, width or math.inf)
    if cell.mark:
        text += rf"\rlap{{\textsuperscript{{{escape(cell.mark)}}}}}"
    if width is None:
        # After a rule, booktabs may read an opening parenthesis as an option.
        return "{}" + text if text.startswith("(") else text
    ragged = r"\raggedright" if column.align == "left" else r"\raggedleft"
    return rf"\parbox[t]{{{width:.1f}pt}}{{{ragged}\strut {text}\strut}}"


def figure(figure: doc.Figure) -> str:
    width = f"{min(figure.size[0], doc.FULL_WIDTH):g}in"
    lines = [
        r"\begin{figure}[htbp]",
        r"\centering",
        rf"\includegraphics[width=\ifdim{width}>\linewidth\linewidth\else{width}\fi]"
        rf"{{figures/{figure.key}.pdf}}",
        rf"\caption{{{_text(figure.caption)}}}\label{{fig:{figure.key}}}",
        r"\end{figure}",
    ]
    return "\n".join(lines) + "\n"


def everything(sources: Mapping[str, str]) -> str:
    """A document that includes the sources, which are given by their path."""
    characters = sorted({c for source in sources.values() for c in source if not c.isascii()})
    lines = [
        _OPENING.rstrip(),
        *map(_declare, characters),
        r"\makeatother",
        r"\begin{document}",
        *(rf"\input{{{path}}}" for path in sources),
        r"\mbox{}",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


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
