"""The numbers of a document's sections, exhibits and references, the same in every format."""

import re
from collections import Counter

from ensembench.report.document import (
    Algorithm,
    Appendices,
    ByMetric,
    Document,
    Equation,
    Figure,
    Heading,
    Reference,
    Table,
)

_KINDS = {
    Table: "Table",
    ByMetric: "Table",
    Figure: "Figure",
    Algorithm: "Algorithm",
    Equation: "Equation",
}


class Numbering:
    def __init__(self, document: Document) -> None:
        self.sections: dict[int, str] = {}  # by the block's position
        self.references: dict[str, Reference] = {}  # fills as the text is rendered
        self._labels: dict[str, tuple[str, str]] = {}
        counts: Counter[str] = Counter()
        section = subsection = 0
        lettered = False
        for position, block in enumerate(document.blocks):
            if isinstance(block, Appendices):
                section, subsection, lettered = 0, 0, True
            elif isinstance(block, Heading):
                if block.level == 1:
                    section, subsection = section + 1, 0
                subsection += block.level == 2
                number = chr(ord("@") + section) if lettered else str(section)
                number += f".{subsection}" if subsection else ""
                self.sections[position] = number if block.level <= 2 else ""
                if block.key:
                    self._add(block.key, "Appendix" if lettered else "Section", number)
            elif (kind := _KINDS.get(type(block))) and (key := getattr(block, "key", None)):
                counts[kind] += 1
                self._add(key, kind, str(counts[kind]))

    def _add(self, key: str, kind: str, number: str) -> None:
        if not re.fullmatch(r"[\w:.-]+", key, re.ASCII):
            raise ValueError(f"The key {key!r} is not safe: make it with names.key.")
        if key in self._labels:
            raise ValueError(f"Two blocks of one document have the key {key!r}.")
        self._labels[key] = kind, number

    def kind(self, key: str) -> str:
        return self._labels[key][0]

    def number(self, key: str) -> str:
        return self._labels[key][1]

    def label(self, key: str) -> str:
        if key not in self._labels:
            raise ValueError(f"The document refers to {key!r}, which is not in it.")
        return "\N{NO-BREAK SPACE}".join(self._labels[key])

    def cite(self, reference: Reference) -> int:
        self.references.setdefault(reference.key, reference)
        return list(self.references).index(reference.key) + 1


def before_appendices(document: Document) -> int:
    """How many blocks precede the bibliography."""
    places = (at for at, block in enumerate(document.blocks) if isinstance(block, Appendices))
    return next(places, len(document.blocks))
