"""Headers of several rows, as survey tools and spreadsheets write them."""

from collections import Counter
from collections.abc import Collection

from ensembench.tables.body import FileRow, is_blank
from ensembench.tables.dates import may_be_date
from ensembench.tables.numerals import is_number
from ensembench.tables.words import Cell, fold, is_no_number, matching_names, spell

# What SurveyMonkey writes under a question that has one column.
_NO_SUBTITLE = ("response", "open-ended response")
_QUALTRICS_ID = '{"ImportId"'


def joined_names(top: FileRow, second: FileRow, body: list[FileRow]) -> list[str] | None:
    """The columns' names, if `top` has questions and `second` their options; else None."""
    width = max(len(top.cells), len(second.cells))
    questions, options = (
        [spell(cell) for cell in row.cells] + [""] * (width - len(row.cells))
        for row in (top, second)
    )
    if top.has_number or top.is_comment or len(top.filled) < 2:
        return None
    if all(options[1:]) and len(set(options)) == width and not _marks(second, body):
        # The second row serves alone, and the first only groups its columns.
        return None
    for position in range(1, width):
        if options[position] and not questions[position]:
            questions[position] = questions[position - 1]
    spans = Counter(questions)
    has_options = any(spans[q] > 1 and o for q, o in zip(questions, options, strict=True) if q)
    above_numbers = not second.has_number and _words_above_numbers(second, body)
    if not (_marks(second, body) or (has_options and above_numbers)):
        return None
    return [
        f"{question} - {option}" if question and option and spans[question] > 1
        else question or option
        for question, option in zip(questions, options, strict=True)
    ]  # fmt: skip


def descriptions(names: list[str], rows: list[FileRow], known: Collection[str]) -> int:
    """How many of the rows under the names only describe the columns, as Qualtrics' do."""
    for count, row in enumerate(rows[:2], 1):
        if row.filled and all(str(cell).startswith(_QUALTRICS_ID) for cell in row.filled):
            return count
    if len(rows) < 2 or rows[0].has_number or _has_data(rows[0], rows[1:], known):
        return 0
    pairs = zip(names, rows[0].cells, strict=False)
    restated = sum(bool(name and matching_names(name, [spell(cell)])) for name, cell in pairs)
    # A ticked box may hold its column's name too, but a description leaves no column out.
    is_complete = len(rows[0].filled) >= len(list(filter(str.strip, names)))
    return int(is_complete and restated >= 2 and rows[0].cells != names)


def holds_units(rows: list[FileRow], known: Collection[str]) -> bool:
    """Whether the first row has words above numbers, and nothing that the others repeat."""
    if len(rows) < 3 or rows[0].has_number or _has_data(rows[0], rows[1:], known):
        return False
    above_numbers = [
        spell(cell)
        for cell, below in _columns(rows[0], rows[1:])
        if sum(map(is_number, below)) > len(below) / 2
    ]
    if is_blank(rows[0].cells[0]):
        return bool(above_numbers)
    return not all(map(is_no_number, above_numbers))


def _columns(row: FileRow, body: list[FileRow]) -> list[tuple[Cell, list[Cell]]]:
    """Each filled cell of the row, with the cells below it."""
    return [
        (cell, [other.cells[position] for other in body if position < len(other.cells)])
        for position, cell in enumerate(row.cells)
        if not is_blank(cell)
    ]


def _has_data(row: FileRow, body: list[FileRow], known: Collection[str]) -> bool:
    return any(
        (word := fold(spell(cell))) in known or word in {fold(spell(other)) for other in below}
        for cell, below in _columns(row, body)
    )


def _marks(row: FileRow, body: list[FileRow]) -> bool:
    """Whether the row has SurveyMonkey's word where no answer has it, and begins with no id."""
    return is_blank(row.cells[0]) and any(
        fold(spell(cell)) in _NO_SUBTITLE and cell not in below
        for cell, below in _columns(row, body)
    )


def _words_above_numbers(row: FileRow, body: list[FileRow]) -> bool:
    return any(
        not is_no_number(spell(cell))
        and not may_be_date(spell(cell))
        and sum(map(is_number, below)) > len(below) / 2
        for cell, below in _columns(row, body)
    )
