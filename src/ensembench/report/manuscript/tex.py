"""TeX's tokens, and the running text that they make in a BibTeX field or in a formula."""

import re
import unicodedata
from collections.abc import Callable

from ensembench.core.errors import InputError
from ensembench.report import document as doc

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
_ACCENTS = dict(zip("`'^~=u.\"rHvdckb", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a"
                    "\u030b\u030c\u0323\u0327\u0328\u0331", strict=True))  # fmt: skip
_CHARACTERS = {
    "aa": "å", "AA": "Å", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "o": "ø", "O": "Ø", "l": "ł",
    "L": "Ł", "ss": "ß", "i": "ı", "j": "ȷ", "dj": "đ", "DJ": "Đ", "dh": "ð", "DH": "Ð", "th": "þ",
    "TH": "Þ", "S": "§", "P": "¶", "pounds": "£", "euro": "€", "copyright": "©", "dots": "…",
    "ldots": "…", "slash": "/", "TeX": "TeX", "LaTeX": "LaTeX", "BibTeX": "BibTeX",
    "textendash": "–", "textemdash": "—", "textquoteleft": "‘", "textquoteright": "’",
    "textquotedblleft": "“", "textquotedblright": "”", "textquotesingle": "'", "textdegree": "°",
    "textregistered": "®", "texttrademark": "™", "textcopyright": "©", "textbackslash": "\\",
    "textasciitilde": "~", "textasciicircum": "^", "textunderscore": "_", "textless": "<",
    "textgreater": ">", "textbar": "|", "textpm": "±", "texttimes": "×", "textmu": "µ",
    ",": "\u2009", "\\": " ", "-": "", "/": "", "@": "", "!": "", "relax": "", "protect": "",
    "rm": "", "sc": "", "sf": "", "scshape": "", "upshape": "", "normalfont": "",
}  # fmt: skip
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "~": "\xa0"}

_Font = Callable[[doc.Text], doc.Inline]


def _code(text: doc.Text) -> doc.Code:
    return doc.Code(doc.plain(text))


_FONTS: dict[str, _Font] = {
    "emph": doc.Emph, "textit": doc.Emph, "textsl": doc.Emph, "mkbibemph": doc.Emph,
    "textbf": doc.Strong, "texttt": _code,
}  # fmt: skip
# These hold to the end of their group.
_SWITCHES: dict[str, _Font] = {
    "em": doc.Emph, "it": doc.Emph, "itshape": doc.Emph, "sl": doc.Emph, "bf": doc.Strong,
    "bfseries": doc.Strong, "tt": _code,
}  # fmt: skip


class Tokens:
    """The commands and characters of some TeX, taken from the left."""

    def __init__(self, tex: str) -> None:
        self.rest = tex

    def peek(self) -> str:
        """The next token, or "" at the end."""
        return found[0] if (found := _TOKEN.match(self.rest)) else ""

    def take(self) -> str:
        token = self.peek()
        self.rest = self.rest[len(token) :]
        return token

    def take_match(self, pattern: str) -> str:
        """What the pattern matches here, or ""."""
        found = re.match(pattern, self.rest)
        self.rest = self.rest[found.end() if found else 0 :]
        return found[0] if found else ""

    def skip_space(self) -> None:
        self.rest = self.rest.lstrip()

    def argument(self) -> str:
        """The next token, or what the next pair of braces holds."""
        self.skip_space()
        if self.peek() in ("", "}"):
            raise InputError("an argument is missing")
        if self.peek() != "{":
            return self.take()
        depth = 0
        for token in _TOKEN.finditer(self.rest):
            depth += (token[0] == "{") - (token[0] == "}")
            if depth == 0:
                inside, self.rest = self.rest[1 : token.start()], self.rest[token.end() :]
                return inside
        raise InputError("a { is not closed")


def prose(tex: str, formula: Callable[[str], doc.Math]) -> list[doc.Inline]:
    """Running text. `formula` reads what stands between dollars. A % is no comment here."""
    tokens = Tokens(tex)
    pieces: list[doc.Inline] = []
    while tokens.peek():
        for piece in doc.inlines(_next_text(tokens, formula)):
            if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
                pieces[-1] += piece
            else:
                pieces.append(piece)
    return pieces


def verbatim(tex: str) -> str:
    """An address or a DOI as typed, less the escapes that reference managers add to it."""
    tex = re.sub(r"\\textasciitilde\b *", "~", re.sub(r"\\textunderscore\b *", "_", tex))
    return re.sub(r"\\([_%&#~$])|[{}]", r"\1", re.sub(r"^\\url\b", "", tex.strip()))


def link(text: doc.Text, url: str) -> doc.Text:
    """A link if the address is one of the web, since another kind could run a script."""
    return doc.Link(text, url) if re.match("(?i)(https?|ftp)://", url) else text


def _next_text(tokens: Tokens, formula: Callable[[str], doc.Math]) -> doc.Text:
    if url := tokens.take_match(r"https?://[^\s{}]*[^\s{}.,;)]"):
        return link(verbatim(url), verbatim(url))
    if doi := tokens.take_match(r"10\.\d{4,}/[^\s{}]+"):
        return verbatim(doi)
    if ligature := tokens.take_match("|".join(_LIGATURES)):
        return _LIGATURES[ligature]
    if inline := tokens.take_match(r"\$[^$]+\$(?!\d)|\$[^$\d][^$]*\$"):
        return formula(inline[1:-1])
    if inline := tokens.take_match(r"\\\(.+?\\\)"):
        return formula(inline[2:-2])
    if tokens.peek() == "{":
        return prose(tokens.argument(), formula)
    token = tokens.take()
    return _command(token[1:], tokens, formula) if len(token) > 1 else token


def _command(name: str, tokens: Tokens, formula: Callable[[str], doc.Math]) -> doc.Text:
    space = tokens.take_match(r"\s*") if name.isalpha() else ""
    if name in _ACCENTS:
        letter = doc.plain(prose(tokens.argument(), formula)).replace("ı", "i").replace("ȷ", "j")
        return unicodedata.normalize("NFC", letter + _ACCENTS[name]) if letter else name
    if name in _CHARACTERS:
        return _CHARACTERS[name]
    if name in _FONTS:
        return _FONTS[name](prose(tokens.argument(), formula))
    if name in _SWITCHES:
        return _SWITCHES[name](prose(tokens.take_match(r"(?s).*"), formula))
    if name in ("url", "nolinkurl", "path", "doi", "href"):
        url = verbatim(tokens.argument())
        return link(prose(tokens.argument(), formula) if name == "href" else url, url)
    if name in ("enquote", "mkbibquote"):
        return ["“", prose(tokens.argument(), formula), "”"]
    if name == "ensuremath":
        return formula(tokens.argument())
    if name == "noopsort":
        tokens.argument()
        return ""
    if not name.isalpha():
        return name
    # Of an unknown command, such as \textsc, the argument is kept. With none, it shows as typed.
    return "" if re.match(r"\{[^}]", tokens.rest) else f"\\{name}{space}"
