"""Headings, paragraphs and lists as Markdown, in which users' text stays text."""

import re

from ensembench.report import document as doc

# An underscore within a word, a lone "&" and a "#" or "." within a line mean nothing.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=\S)|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|#$")


def to_markdown(document: doc.Document) -> str:
    parts = [f"# {_text(document.title)}"]
    for block in document.blocks:
        match block:
            case doc.Heading():
                parts.append(f"## {_text(block.text)}")
            case doc.Paragraph():
                parts.append(_text(block.text))
            case doc.Items():
                parts.append("\n".join(f"- {_text(item)}" for item in block.items))
    return "\n\n".join(parts) + "\n"


def _text(text: doc.Text) -> str:
    return "".join(
        f"**{_text(piece.text).strip()}**" if isinstance(piece, doc.Strong) else _escaped(piece)
        for piece in doc.inlines(text)
    )


def _escaped(piece: doc.Inline) -> str:
    line = re.sub(r"[\x00-\x1f\x7f]", " ", doc.plain(piece))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line))
