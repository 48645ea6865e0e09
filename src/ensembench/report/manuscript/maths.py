"""LaTeX formulas in Typst's notation.

Every character that Typst could read as syntax is escaped, so that a formula runs no code.
"""

import re
import unicodedata

from matplotlib.mathtext import get_unicode_index

from ensembench.core.errors import InputError
from ensembench.report import document as doc
from ensembench.report.manuscript.tex import Tokens, prose

_EMPTY = '""'
# Those that matplotlib's table of symbols lacks, or gives another shape than LaTeX does.
_SYMBOLS = {
    "le": "≤", "ge": "≥", "lt": "<", "gt": ">", "gets": "←", "iff": "⟺", "implies": "⟹",
    "impliedby": "⟸", "land": "∧", "lor": "∨", "lnot": "¬", "epsilon": "ϵ", "hbar": "ℏ",
    "square": "□", "Box": "□", "coloneqq": "≔", "eqqcolon": "≕", "dotsc": "…", "dotso": "…",
    "dotsb": "⋯", "dotsm": "⋯", "owns": "∋", "|": "‖", "Vert": "‖", "vert": "|", "lVert": "‖",
    "rVert": "‖", "lvert": "|", "rvert": "|", "lbrack": "[", "rbrack": "]",
    **{character: character for character in "{}%&#$_"},
}  # fmt: skip
_OPERATORS = (
    "arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf "
    "limsup ln log max min Pr sec sin sinh sup tan tanh"
)
# A command takes one argument for each field of its Typst form.
_COMMANDS = {
    **{name: name for name in _OPERATORS.split()},
    "argmin": 'op("arg min", limits: #true)', "argmax": 'op("arg max", limits: #true)',
    "operatorname": "op(upright({0}))", "operatorname*": "op(upright({0}), limits: #true)",
    "bmod": 'class("binary", "mod")', "mod": 'quad "mod" thick',
    "pmod": r'med med \("mod" med {0} \)',
    ",": "thin", ":": "med", ">": "med", ";": "thick", " ": "space", "!": "#h(-1em/6)",
    "thinspace": "thin", "enspace": "#h(0.5em)", "quad": "quad", "qquad": "wide",
    "colon": r'class("punctuation", \:)',
    "frac": "frac({0}, {1})", "dfrac": "display(frac({0}, {1}))", "tfrac": "inline(frac({0}, {1}))",
    "cfrac": "display(frac({0}, {1}))", "binom": "binom({0}, {1})", "sqrt": "sqrt({0})",
    "dbinom": "display(binom({0}, {1}))", "tbinom": "inline(binom({0}, {1}))",
    "overset": "limits({1})^({0})", "stackrel": "limits({1})^({0})",
    "underset": "limits({1})_({0})", "xrightarrow": "limits(stretch(→))^({0})",
    "xleftarrow": "limits(stretch(←))^({0})",
    "overbrace": "limits(overbrace({0}))", "underbrace": "limits(underbrace({0}))",
    "overline": "overline({0})", "underline": "underline({0})", "cancel": "cancel({0})",
    "hat": "hat({0})", "widehat": "hat({0})", "tilde": "tilde({0})", "widetilde": "tilde({0})",
    "bar": "macron({0})", "vec": "arrow({0})", "overrightarrow": "arrow({0})", "dot": "dot({0})",
    "ddot": "dot.double({0})", "check": "caron({0})", "breve": "breve({0})", "acute": "acute({0})",
    "grave": "grave({0})", "mathring": "circle({0})", "overleftarrow": "arrow.l({0})",
    "mathbf": "upright(bold({0}))", "boldsymbol": "bold({0})", "bm": "bold({0})",
    "pmb": "bold({0})", "mathrm": "upright({0})", "mathit": "italic({0})", "mathbb": "bb({0})",
    "mathcal": "cal({0})", "mathscr": "scr({0})", "mathfrak": "frak({0})", "mathtt": "mono({0})",
    "mathsf": "upright(sans({0}))", "mathop": "op({0}, limits: #true)",
    "mathrel": 'class("relation", {0})', "mathbin": 'class("binary", {0})',
    "mathord": 'class("normal", {0})', "mathpunct": 'class("punctuation", {0})',
    "mathopen": 'class("opening", {0})', "mathclose": 'class("closing", {0})',
    "phantom": "#hide(${0}$);",
    "boxed": "#box(stroke: 0.4pt, inset: (x: 3pt), outset: (y: 3pt), ${0}$);",
    "substack": "{0}", "label": "", "nonumber": "", "notag": "", "hline": "",
}  # fmt: skip
# These hold to the end of their group.
_SWITCHES = {
    "displaystyle": "display({0})", "textstyle": "inline({0})", "scriptstyle": "script({0})",
    "scriptscriptstyle": "sscript({0})", "rm": _COMMANDS["mathrm"], "bf": _COMMANDS["mathbf"],
    "it": _COMMANDS["mathit"], "cal": _COMMANDS["mathcal"],
}  # fmt: skip
_TEXTS = {
    "text": "{0}", "textrm": "{0}", "textnormal": "{0}", "textup": "{0}", "mbox": "{0}",
    "textbf": "bold({0})", "textit": "italic({0})", "emph": "italic({0})", "texttt": "mono({0})",
    "textsf": "sans({0})",
}  # fmt: skip
_SIZES = {"big": 1.2, "Big": 1.8, "bigg": 2.4, "Bigg": 3}  # ems
_MATRICES = {
    "matrix": "#none", "smallmatrix": "#none", "array": "#none", "pmatrix": '"("', "bmatrix": '"["',
    "Bmatrix": '"{"', "vmatrix": '"|"', "Vmatrix": '"‖"',
}  # fmt: skip
_ALIGNED = ("aligned", "gathered", "split")
_ALIGNMENTS = {"l": "left", "r": "right"}
_ENDS = ("", "}", "&", "\\\\", r"\right", r"\end")


def formula(latex: str) -> doc.Math:
    """The formula in both notations. `latex` is what stands between the dollars."""
    # The formula is a display already, and LaTeX allows no other inside one.
    latex = re.sub(r"(\\(?:begin|end)\{(?:align|gather))\*?\}", r"\1ed}", latex)
    latex = re.sub(r"\\(?:begin|end)\{equation\*?\}", "", latex)
    latex = re.sub(r"(?<!\\)%.*\n", "\n", latex).strip()
    try:
        return doc.Math(_typst(latex), latex)
    except InputError as error:
        raise InputError(f"the formula {latex} cannot be read: {error}.") from None


def _typst(latex: str) -> str:
    tokens = Tokens(latex)
    rows = _rows(tokens)
    if tokens.peek():
        raise InputError(f"{tokens.peek()} closes nothing")
    if any(len(row) > 1 for row in rows):
        raise InputError(r"& needs an environment, such as \begin{aligned}")
    return _lines(rows)


def _lines(rows: list[list[str]]) -> str:
    return " \\ ".join(" & ".join(row) for row in rows)


def _rows(tokens: Tokens) -> list[list[str]]:
    """The cells that & and line breaks divide a formula into."""
    rows = [[_cell(tokens)]]
    while tokens.peek() in ("&", "\\\\"):
        if tokens.take() != "&":
            tokens.take_match(r"\[[-\d.]+ *[a-z]{2}\]")
            rows.append([])
        rows[-1].append(_cell(tokens))
    return rows[:-1] if len(rows) > 1 and rows[-1] == [_EMPTY] else rows


def _cell(tokens: Tokens) -> str:
    typst = ""
    tokens.skip_space()
    while tokens.peek() not in _ENDS:
        base = "" if tokens.peek() in "_^'" else _atom(tokens)
        item = _with_scripts(base, tokens)
        # Typst would show a space beside a text, and without one two letters make a name.
        beside_text = typst.endswith('"') or item.startswith('"')
        typst += item if beside_text or not typst else f" {item}"
    return typst.strip() or _EMPTY


def _with_scripts(base: str, tokens: Tokens) -> str:
    scripts: dict[str, str] = {}
    primes = ""
    tokens.skip_space()
    while mark := tokens.take_match(r"[_^']|\\(no)?limits(?![a-zA-Z])"):
        if mark in scripts:
            raise InputError(f"one symbol has two {mark}")
        if mark == "'":
            primes += mark
        elif mark in "_^":
            scripts[mark] = _argument(tokens)
        else:
            base = f"{'limits' if mark[1] == 'l' else 'scripts'}({base or _EMPTY})"
        tokens.skip_space()
    attached = primes + "".join(
        mark + (script if len(script) == 1 else f"({script})") for mark, script in scripts.items()
    )
    return (base or _EMPTY) + attached if attached else base


def _argument(tokens: Tokens) -> str:
    tokens.skip_space()
    # As in `x_\text{a}`, which needs no braces.
    if tokens.peek().startswith("\\") and tokens.peek() not in _ENDS:
        return _atom(tokens) or _EMPTY
    return _typst(tokens.argument())


def _atom(tokens: Tokens) -> str:
    if number := tokens.take_match(r"[0-9]+(\.[0-9]+)?"):
        return number
    if tokens.peek() == "{":
        # A group is an ordinary symbol, which is why 45{,}211 has no space after its comma.
        return f'class("normal", {_typst(tokens.argument())})'
    token = tokens.take()
    if token in "#%$\\":
        raise InputError(f"it cannot hold a bare {token}: write \\{token}")
    if token == "~":
        return "space"
    return _command(token[1:].strip() or " ", tokens) if len(token) > 1 else _ordinary(token)


def _command(name: str, tokens: Tokens) -> str:
    if name == "operatorname":
        name += tokens.take_match(r"\*")
    if name == "sqrt" and (degree := tokens.take_match(r"\s*\[[^\]]*\]")):
        return f"root({_typst(degree.strip()[1:-1])}, {_argument(tokens)})"
    if name == "label":
        tokens.argument()
    if name in _COMMANDS:
        fields = set(re.findall(r"\{\d\}", _COMMANDS[name]))
        return _COMMANDS[name].format(*(_argument(tokens) for _ in fields))
    if name in _SWITCHES:
        return _SWITCHES[name].format(_cell(tokens))
    if name in _TEXTS:
        return _TEXTS[name].format(_text(tokens.argument()))
    if name == "hspace":
        if not re.fullmatch(r"-?\d*\.?\d+(em|pt|mm|cm|in)", length := tokens.argument().strip()):
            raise InputError(r"\hspace needs a length such as 1em")
        return f"#h({length})"
    if name == "not":
        tokens.skip_space()
        struck = unicodedata.normalize("NFC", _character(tokens.take()) + "\u0338")
        return _escaped(struck) if len(struck) == 1 else f"cancel({_escaped(struck[0])})"
    if name == "begin":
        return _environment(tokens)
    return _delimited(name, tokens) or _ordinary(_character(f"\\{name}"))


def _delimited(name: str, tokens: Tokens) -> str:
    """A command that sizes or pairs delimiters, or "" for any other."""
    if name == "left":
        opening, inside = _delimiter(tokens), _cell(tokens)
        if tokens.take() != r"\right":
            raise InputError(r"\left has no \right")
        return f"lr({opening}{inside}{_delimiter(tokens)})"
    if name == "middle":
        return f"mid({_delimiter(tokens)})"
    if sized := re.fullmatch("([bB]igg?)([lrm]?)", name):
        return f"stretch({_delimiter(tokens)}, size: #{_SIZES[sized[1]]}em)"
    if re.fullmatch("[lr][vV]ert", name):
        return f'class("{"opening" if name[0] == "l" else "closing"}", {_escaped(_SYMBOLS[name])})'
    return ""


def _delimiter(tokens: Tokens) -> str:
    tokens.skip_space()
    character = _character(tokens.take())
    character = {"<": "⟨", ">": "⟩"}.get(character, character)
    return _EMPTY if character == "." else f" {_escaped(character)} "


def _environment(tokens: Tokens) -> str:
    name = tokens.argument()
    if name not in (*_MATRICES, *_ALIGNED, "cases"):
        raise InputError(f"unknown environment {name}")
    columns = set(re.findall("[lcr]", tokens.argument())) if name == "array" else set()
    rows = _rows(tokens)
    if tokens.take() != r"\end" or tokens.argument() != name:
        raise InputError(f"\\begin{{{name}}} has no \\end{{{name}}}")
    if name in _ALIGNED:
        return _lines(rows)
    if name == "cases":
        return f"cases({', '.join(' & quad '.join(row) for row in rows)})"
    align = _ALIGNMENTS.get("".join(columns), "center")
    cells = "; ".join(", ".join(row) for row in rows)
    return f"mat(delim: {_MATRICES[name]}, align: #{align}, {cells})"


def _text(tex: str) -> str:
    def written(piece: doc.Inline) -> str:
        if isinstance(piece, doc.Math):
            return piece.typst
        return '"' + re.sub(r'["\\]', r"\\\g<0>", re.sub(r"\s", " ", doc.plain(piece))) + '"'

    return "".join(map(written, prose(tex, formula))) or _EMPTY


def _character(token: str) -> str:
    """The character that a token stands for."""
    if not token:
        raise InputError("a symbol is missing at its end")
    if len(token) == 1:
        return token
    try:
        return _SYMBOLS.get(token[1:]) or chr(get_unicode_index(token))
    except ValueError:
        raise InputError(f"unknown command {token}") from None


def _ordinary(character: str) -> str:
    # Typst would space the bars of a norm as it does a relation.
    if character in "|‖":
        return f'class("normal", {_escaped(character)})'
    return _escaped(character)


def _escaped(character: str) -> str:
    """Brackets are escaped too: Typst would pair them, and stretch them unasked."""
    plain = character.isalnum() or character in "+-*=<>"
    return character if plain else f"\\{character}"
