"""A light notation for the paper's own prose. Users' text must never go through it.

$maths$, *emphasis*, **strong**, `code`, [#key] for a cross-reference and [@name] for a citation.
"""

import re

from ensembench.report.document import (
    Cite,
    Code,
    Emph,
    Inline,
    Items,
    Math,
    Paragraph,
    Ref,
    Strong,
    Text,
)
from ensembench.report.paper.references import REFERENCES

_MARKUP = re.compile(r"(\$.+?\$|\*\*.+?\*\*|\*.+?\*|`.+?`|\[[#@].+?\])")


def text(*sentences: str) -> Text:
    """Join the sentences that are not empty, each with a capital."""
    return _parse(" ".join(_capital(each.strip()) for each in sentences if each))


def _parse(source: str) -> Text:
    pieces = _MARKUP.split(re.sub(r"[ \n]+", " ", source.strip()).replace(" [@", "\xa0[@"))
    return [_element(piece) if i % 2 else piece for i, piece in enumerate(pieces) if piece]


def _element(piece: str) -> Inline:
    if piece.startswith("**"):
        return Strong(piece[2:-2])
    if piece.startswith("["):
        return Ref(piece[2:-1]) if piece[1] == "#" else Cite(REFERENCES[piece[2:-1]])
    if piece.startswith("$"):
        return Math(piece[1:-1])
    return Emph(piece[1:-1]) if piece.startswith("*") else Code(piece[1:-1])


def _capital(sentence: str) -> str:
    return sentence if sentence.startswith("k-NN") else sentence[:1].upper() + sentence[1:]


def paragraph(*sentences: str) -> Paragraph | None:
    """None if there is nothing to say."""
    return Paragraph(text(*sentences)) if any(sentences) else None


def continuation(source: str) -> Paragraph:
    """The rest of a sentence that an equation interrupted."""
    return Paragraph(_parse(source))


def items(*entries: str) -> Items | None:
    return Items([text(entry) for entry in entries if entry]) if any(entries) else None


def when(condition: object, sentence: str) -> str:
    """An explanation is printed only beside the finding that it explains."""
    return sentence if condition else ""
