"""Weka's ARFF, dense or sparse, and KEEL's dialect of it.

SciPy's reader has no strings and no sparse rows; liac-arff has no dates and no tabs; neither reads
KEEL's files.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ensembench.core.errors import InputError
from ensembench.tables import limits
from ensembench.tables.body import Body, FileRow
from ensembench.tables.raw import Declared, RawTable
from ensembench.tables.wording import quoted
from ensembench.tables.words import Cell

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|,)((?:\s*(?:\d+\s+)?(?:{_QUOTED}))?[^,]*)")
_TABBED_VALUE = re.compile(rf"(?:^|\t)((?: *(?:{_QUOTED}))?[^\t]*)")
_CODE = re.compile(rf"(?:{_QUOTED}|[^%])*")
_TYPES: dict[str, Declared] = {
    "numeric": "number", "real": "number", "integer": "number", "string": "text", "date": "date",
}  # fmt: skip
# Java's date patterns, and strptime's.
_DATE_FIELDS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "DDD": "%j", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S",
    "SSS": "%f", "a": "%p", "EEEE": "%A", "EEE": "%a", "Z": "%z", "X": "%z", "XXX": "%z",
}  # fmt: skip


class _Attribute(NamedTuple):
    name: str
    kind: Declared | None
    # What a sparse row leaves out: zero, which for a nominal attribute is its first level.
    zero: str = "0"
    date_format: str | None = None


def is_arff(top: Iterable[str]) -> bool:
    return next(_lines(top), (0, ""))[1].lower().startswith("@relation")


def read_arff(where: str, text: Iterable[str]) -> Iterator[RawTable]:
    lines = _lines(text)
    attributes = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.fullmatch(line):
            if found[2].lower() == "relational":
                raise InputError(f"{where}, row {number}: relational attributes are not supported.")
            attributes.append(_attribute(_unquote(found[1]), found[2]))
        elif not line.lower().startswith(("@relation", "@input", "@output")):
            raise InputError(f"{where}, row {number}: {quoted(line)} is not an ARFF declaration.")
    if not attributes:
        raise InputError(f"{where} declares no @attribute.")
    body = Body(where, [attribute.name for attribute in attributes], delimited=True)
    named = dict(zip(body.table.columns, attributes, strict=True))
    body.table = replace(
        body.table,
        declared={name: each.kind for name, each in named.items() if each.kind},
        date_formats={name: each.date_format for name, each in named.items() if each.date_format},
    )
    zeros = [attribute.zero for attribute in attributes]
    rows = (FileRow(number, _cells(where, number, line, zeros)) for number, line in lines)
    size = limits.piece_rows(len(attributes))
    while len(batch := list(islice(rows, size))) == size:
        yield body.piece(batch)
    yield body.piece(batch)


def _attribute(name: str, kind: str) -> _Attribute:
    if kind.startswith("{"):
        return _Attribute(name, "category", _unquote(_split(kind.strip("{}"))[0]))
    # KEEL gives a range after the type.
    word, *rest = re.split(r"[\s\[]+", kind, maxsplit=1)
    declared = _TYPES.get(word.lower())
    pattern = _unquote(rest[0]) if declared == "date" and rest else ""
    parts = [found[0] for found in re.finditer(r"'[^']*'|([A-Za-z])\1*|.", pattern)]
    if any(part.isalpha() and part not in _DATE_FIELDS for part in parts):
        return _Attribute(name, declared)
    date_format = "".join(_DATE_FIELDS.get(part, part.strip("'")) for part in parts)
    return _Attribute(name, declared, date_format=date_format)


def _lines(text: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text, 1):
        if "%" in line and (code := _CODE.match(line)):
            line = code[0]
        if line.strip():
            yield number, line.strip()


def _split(line: str) -> list[str]:
    """At commas, or if there is none outside quotes, at tabs."""
    if "'" not in line and '"' not in line:
        return line.split("," if "," in line else "\t")
    tabbed = "\t" in line and "," not in re.sub(_QUOTED, "", line)
    return (_TABBED_VALUE if tabbed else _VALUE).findall(line)


def _unquote(value: str) -> str:
    value = value.strip()
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.))", _unescape, value[1:-1])
    return "" if value == "<null>" else value


def _unescape(found: re.Match[str]) -> str:
    if found[1]:
        return chr(int(found[1], 16)).encode(errors="replace").decode()
    return " " if found[2] in "nrt" else found[2]


def _cells(where: str, number: int, line: str, zeros: list[str]) -> list[Cell]:
    if not re.search(r"""[\s'"<{]""", line):
        return [*line.split(",")]
    if re.search(r",\s*\{[\d.\s]+\}$", line):
        raise InputError(f"{where}, row {number}: weighted rows are not supported.")
    if not line.startswith("{"):
        return [_unquote(value) for value in _split(line)]
    cells: list[Cell] = [*zeros]
    for entry in filter(str.strip, _split(line.removeprefix("{").removesuffix("}"))):
        found = re.fullmatch(r"\s*(\d{1,9})\s+(.+)", entry)
        if not found or int(found[1]) >= len(cells):
            raise InputError(
                f"{where}, row {number}: {quoted(entry)} is not a column's index and its value."
            )
        cells[int(found[1])] = _unquote(found[2])
    return cells
