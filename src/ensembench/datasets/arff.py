"""Weka's ARFF, dense or sparse, and KEEL's dialect of it.

SciPy's reader has no strings and no sparse rows, and does not say in which row a fault is.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ensembench.core.errors import InputError
from ensembench.datasets import limits
from ensembench.datasets.body import Body, Row
from ensembench.datasets.raw import RawTable
from ensembench.datasets.wording import quoted
from ensembench.datasets.words import Cell, tidy

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|,)((?:\s*(?:\d+\s+)?(?:{_QUOTED}))?[^,]*)")
_CODE = re.compile(rf"(?:{_QUOTED}|[^%])*")


class _Attribute(NamedTuple):
    name: str
    # None unless the attribute is nominal.
    levels: list[str] | None


def is_arff(text: str) -> bool:
    first = re.search(r"(?m)^[ \t]*[^%\s].*", text)
    return first is not None and first[0].strip().lower().startswith("@relation")


def read_arff(where: str, text: str) -> RawTable:
    lines = _lines(text)
    attributes = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.fullmatch(line):
            kind = found[2]
            if kind.lower() == "relational":
                raise InputError(f"{where}, row {number}: relational attributes are not supported.")
            levels = list(map(_unquote, _split(kind.strip("{}")))) if kind[0] == "{" else None
            attributes.append(_Attribute(_unquote(found[1]), levels))
        elif not line.lower().startswith(("@relation", "@input", "@output")):
            raise InputError(f"{where}, row {number}: {quoted(line)} is not an ARFF declaration.")
    if not attributes:
        raise InputError(f"{where} declares no @attribute.")
    limits.check_shape(where, 1, len(attributes))
    rows = (Row(number, _cells(where, number, line, attributes)) for number, line in lines)
    table = Body(where, [attribute.name for attribute in attributes], delimited=True).collect(rows)
    nominal = frozenset(tidy(name) for name, levels in attributes if levels is not None)
    return replace(table, nominal=nominal)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if "%" in line and (code := _CODE.match(line)):
            line = code[0]
        if line.strip():
            yield number, line.strip()


def _split(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return _VALUE.findall(line)
    return line.split("," if "," in line else "\t")


def _unquote(value: str) -> str:
    value = value.strip()
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return re.sub(r"\\(.)", lambda found: " " if found[1] in "nrt" else found[1], value[1:-1])
    return "" if value == "<null>" else value


def _cells(where: str, number: int, line: str, attributes: list[_Attribute]) -> list[Cell]:
    if re.search(r",\s*\{[\d.\s]+\}$", line):
        raise InputError(f"{where}, row {number}: weighted rows are not supported.")
    if not line.startswith("{"):
        return [_unquote(value) for value in _split(line)]
    # What a sparse row leaves out is zero, which for a nominal attribute is its first level.
    cells: list[Cell] = [levels[0] if levels else "0" for _, levels in attributes]
    for entry in filter(str.strip, _split(line.removeprefix("{").removesuffix("}"))):
        found = re.fullmatch(r"\s*(\d{1,9})\s+(.+)", entry)
        if not found or int(found[1]) >= len(cells):
            raise InputError(
                f"{where}, row {number}: {quoted(entry)} is not a column's index and its value."
            )
        cells[int(found[1])] = _unquote(found[2])
    return cells
