"""CSV, TSV and their relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import cast

from ensembench.core.errors import InputError
from ensembench.datasets import limits
from ensembench.datasets.body import HEAD_ROWS, Row
from ensembench.datasets.layout import extract_table
from ensembench.datasets.raw import RawTable
from ensembench.datasets.wording import option, quoted
from ensembench.datasets.words import Cell

# A tie goes to the earlier one: commas and spaces are the likeliest to be part of a value.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)


def separator_named(given: str) -> str:
    separator = {**SEPARATORS, "\\t": "\t"}.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(
            f"`separator` (--separator) is one character or one of {', '.join(SEPARATORS)}, "
            f"not {quoted(given)}."
        )
    return separator


def read_delimited(
    where: str, text: str, separator: str | None, header: int | None, target: str | None
) -> RawTable:
    if hint := _EXCEL_HINT.match(text):
        separator, text = separator or hint[1], text[hint.end() - 1 :]
    separator = separator_named(separator) if separator else _detect(text, header, target)
    if separator == " ":
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    else:
        text = re.sub(rf'" +(?=[{re.escape(separator)}\n]|\Z)', '"', text)
    head = _head(text, separator, header)
    limits.check_shape(where, text.count("\n") - 1, len(head[-1].cells) if head else 1)
    rows = _rows(where, _name_row_names(text, separator, head), separator, strict=True)
    table = extract_table(where, rows, header, target, delimited=True)
    name = next((name for name, mark in SEPARATORS.items() if mark == separator), repr(separator))
    if len(table.columns) < 2:
        raise InputError(
            f"{where} has a single column when it is split at each {name}. "
            f"If it uses another separator, give {option('separator', 'CHARACTER')}."
        )
    account = (f"separator: {name}", *table.account)
    return replace(table, account=account, point_is_usual=separator != ";")


def _rows(where: str, text: str, separator: str, strict: bool) -> Iterator[Row]:
    lines = (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield Row(number, cast(list[Cell], cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{where}, row {number}: a double quote is left open or misplaced, or a value is too "
            f'long ({error}). Inside a quoted value, write a double quote twice: "".'
        ) from None


def _head(text: str, separator: str, header: int | None = None) -> list[Row]:
    rows = _rows("", text, separator, strict=False)
    head: list[Row] = []
    # Split at the wrong character, a sound file may not parse.
    with suppress(InputError):
        for row in islice((r for r in rows if r.cells and r.number >= (header or 0)), HEAD_ROWS):
            head.append(row)
    return head


def _detect(text: str, header: int | None, target: str | None) -> str:
    """The separator that sets the target's name apart and gives the most rows one width."""
    scores: dict[str, tuple[bool, float]] = {}
    for separator in SEPARATORS.values():
        if separator == " " and any(named or share > 0.5 for named, share in scores.values()):
            break
        head = _head(text, separator, header)
        if split := [row for row in head if len(row.cells) > 1]:
            [(width, agreeing)] = Counter(len(row.cells) for row in split).most_common(1)
            named = any(row.names(target) for row in split if len(row.cells) >= width - 1)
            scores[separator] = (named, agreeing / len(head))
    return max(scores, key=scores.__getitem__, default=",")


def _name_row_names(text: str, separator: str, head: list[Row]) -> str:
    """R's write.table quotes its row names and leaves them out of the header."""
    if not re.match(r'".*\n"', text):
        return text
    one_short = len(head) > 2 and all(len(r.cells) == len(head[0].cells) + 1 for r in head[1:])
    unique = len({row.cells[0] for row in head[1:]}) == len(head) - 1
    if one_short and unique and any(row.cells[-1] for row in head[1:]):
        return f'""{separator}{text}'
    return text
