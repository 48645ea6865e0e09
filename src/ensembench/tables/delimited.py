"""CSV, TSV and their relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import cast

from ensembench.core.errors import InputError
from ensembench.tables.body import HEAD_ROWS, FileRow
from ensembench.tables.layout import Layout, extract_table
from ensembench.tables.raw import RawTable
from ensembench.tables.wording import option, quoted
from ensembench.tables.words import Cell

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


def read_delimited(where: str, lines: Iterator[str], layout: Layout) -> Iterator[RawTable]:
    separator, header, target = layout.separator, layout.header, layout.target
    top = _top(lines, header)
    if top and (hint := _EXCEL_HINT.match(top[0])):
        separator, top[0] = separator or hint[1], "\n"
    separator = separator_named(separator) if separator else _detect(top, header, target)
    single_quotes = _has_single_quotes(top, separator)
    top = list(_mended(top, separator, single_quotes))
    caveats: tuple[str, ...] = ()
    if _has_row_names(top, separator):
        if not top[0].startswith('"'):
            caveats = (
                "The header has one name fewer than the rows have values, so each row's first "
                "value is taken as its name, as R writes them. If not, complete the header.",
            )
        top[0] = f'""{separator}{top[0]}'
    lines = chain(top, _mended(lines, separator, single_quotes))
    rows = _rows(where, lines, separator, strict=True)
    name = next((name for name, mark in SEPARATORS.items() if mark == separator), repr(separator))
    for piece in extract_table(where, rows, layout, delimited=True):
        if len(piece.columns) == 1:
            piece = replace(
                piece,
                lookup_hint=f"It has a single column when it is split at each {name}. "
                f"If it uses another separator, give {option('separator', 'CHARACTER')}.",
            )
        yield replace(
            piece,
            account=(f"separator: {name}", *piece.account),
            caveats=(*caveats, *piece.caveats),
            point_is_usual=separator != ";",
        )
        caveats = ()


def _top(lines: Iterator[str], header: int | None) -> list[str]:
    """Takes the lines that the file's dialect is told from."""
    top, filled = [], 0
    for line in lines:
        top.append(line)
        filled += len(top) >= (header or 0) and not line.isspace()
        if filled == 2 * HEAD_ROWS:
            break
    return top


def _in_single_quotes(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    return re.compile(rf"(?:^|(?<={mark})) *'(.*?)'(?= *(?:{mark}|$))")


def _has_single_quotes(top: list[str], separator: str) -> bool:
    """Whether the header or most rows have them. Here and there, they are part of the text."""
    pattern = _in_single_quotes(separator)
    found = [len(pattern.findall(line)) for line in top if not line.isspace()]
    return bool(found) and (found[0] > 1 or 2 * sum(map(bool, found)) >= len(found))


def _mended(lines: Iterable[str], separator: str, single_quotes: bool) -> Iterator[str]:
    """Without the padding and the quotes that the csv module does not take."""
    padding = re.compile(rf'" +(?=[{re.escape(separator)}\n]|\Z)')
    in_single_quotes = _in_single_quotes(separator)
    for line in lines:
        if separator == " ":
            line = line.replace("\t", " ").strip(" \n") + "\n"
        elif '" ' in line:
            line = padding.sub('"', line)
        if single_quotes and '"' not in line:
            line = in_single_quotes.sub(
                lambda found: '"' + found[1].replace("\\'", "'") + '"', line
            )
            line = line if separator == " " else padding.sub('"', line)
        yield line


def _rows(where: str, lines: Iterable[str], separator: str, strict: bool) -> Iterator[FileRow]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield FileRow(number, cast(list[Cell], cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{where}, row {number}: a double quote is left open or misplaced, or a value is too "
            f'long ({error}). Inside a quoted value, write a double quote twice: "".'
        ) from None


def _head(top: list[str], separator: str, header: int | None = None) -> list[FileRow]:
    rows = _rows("", top, separator, strict=False)
    head: list[FileRow] = []
    # Split at the wrong character, a sound file may not parse.
    with suppress(InputError):
        for row in islice((r for r in rows if r.cells and r.number >= (header or 0)), HEAD_ROWS):
            head.append(row)
    return head


def _detect(top: list[str], header: int | None, target: str | None) -> str:
    """The separator that sets the target's name apart and gives the most rows one width."""
    scores: dict[str, tuple[bool, float]] = {}
    for separator in SEPARATORS.values():
        if separator == " " and any(named or share > 0.5 for named, share in scores.values()):
            break
        head = _head(top, separator, header)
        if split := [row for row in head if len(row.cells) > 1]:
            [(width, agreeing)] = Counter(len(row.cells) for row in split).most_common(1)
            named = any(row.names(target) for row in split if len(row.cells) >= width - 1)
            scores[separator] = (named, agreeing / len(head))
    alone = (
        FileRow(0, [line.strip('"\n')]).names(target)
        for line in top[max(0, (header or 0) - 1) :][:1]
    )
    if not any(named for named, _ in scores.values()) and any(alone):
        # The table is this one column, whose commas and spaces are part of its values.
        return "\t"
    return max(scores, key=scores.__getitem__, default=",")


def _has_row_names(top: list[str], separator: str) -> bool:
    """R's write.table starts each row with its name, and leaves that column out of the header."""
    head = _head(top, separator)
    if len(head) < 2 or head[0].number != 1:
        return False
    rows = [row.cells for row in head[1:]]
    names = [str(cells[0]) for cells in rows]
    if any(len(cells) != len(head[0].cells) + 1 for cells in rows) or len(set(names)) < len(names):
        return False
    if not any(cells[-1] for cells in rows) or head[0].is_comment:
        return False
    if top[0].startswith('"') and top[1].startswith('"'):
        return True
    # Unquoted, the extra value may as well come from a separator inside a value, or the first
    # line may be a title.
    if head[0].has_number or len(head[0].cells) < 2 or not head[1].has_number:
        return False
    if separator == ",":
        return len(names) > 2 and names == [str(n) for n in range(1, len(names) + 1)]
    return separator == "\t" or all(map(str.isdecimal, names))
