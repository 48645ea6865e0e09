"""The numbers of a document's sections, exhibits and references, the same in every format."""

import re
from collections import Counter

from ensembench.report.document import (
    Algorithm,
    ByMetric,
    Document,
    Equation,
    Figure,
    Heading,
    Reference,
    Table,
    plain,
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
        for position, block in enumerate(document.blocks):
            if isinstance(block, Heading):
                if block.level == 1:
                    section, subsection = section + 1, 0
                subsection += block.level == 2
                number = f"{section}.{subsection}" if subsection else str(section)
                self.sections[position] = number if block.level <= 2 else ""
                if block.key:
                    self._add(block.key, "Section", number)
            elif (kind := _KINDS.get(type(block))) and (key := getattr(block, "key", None)):
                counts[kind] += 1
                self._add(key, kind, str(counts[kind]))

    def _add(self, key: str, kind: str, number: str) -> None:
        if not re.fullmatch(r"[\w:.-]+", key, re.ASCII):
            raise ValueError(f"The key {key!r} is not safe: make it with names.key.")
        if key in self._labels:
            raise ValueError(f"Two blocks of one document have the key {key!r}.")
        self._labels[key] = kind, number

    def number(self, key: str) -> str:
        return self._labels[key][1]

    def label(self, key: str) -> str:
        if key not in self._labels:
            raise ValueError(f"The document refers to {key!r}, which is not in it.")
        return "\N{NO-BREAK SPACE}".join(self._labels[key])

    def cite(self, reference: Reference) -> int:
        self.references.setdefault(plain(reference.text), reference)
        return list(self.references).index(plain(reference.text)) + 1
