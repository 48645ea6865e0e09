"""LIBSVM's sparse text, through scikit-learn."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ensembench.core.errors import InputError
from ensembench.tables import limits
from ensembench.tables.raw import RawTable, name_columns
from ensembench.tables.wording import quoted

_PAIR = r"\s+(?:0|[1-9]\d*):(?:[-+.\d][-+.\deE]*|nan)"
_LINE = re.compile(rf"[-+.\d][-+.\deE]*(?:\s+qid:\d+)?(?:{_PAIR})*")
_FEATURE = re.compile(r"x(0|[1-9]\d{0,5})")


def is_libsvm(top: Iterable[str]) -> bool:
    lines = [line for _, line in _lines(top)]
    fitting = [line for line in lines if _LINE.fullmatch(line)]
    return 2 * len(fitting) > len(lines) and fitting[0] == lines[0] and ":" in "".join(fitting)


def read_libsvm(
    where: str, text: Iterable[str], names: Sequence[str], whole: bool
) -> Iterator[RawTable]:
    """The file names nothing: feature 7 is x7, and the label takes any other name in `names`."""
    lines = dict(_lines(text))
    try:
        X, y = _load(lines.values())
    except (ValueError, OverflowError):
        for number, line in lines.items():
            try:
                _load([line])
            except (ValueError, OverflowError) as error:
                raise InputError(
                    f"{where}, row {number}: {quoted(line)} is not a label followed by "
                    f"index:value pairs, as LIBSVM has them ({error})."
                ) from None
        raise
    # A feature that is zero in every row is not in the file.
    asked = [int(found[1]) for found in map(_FEATURE.fullmatch, names) if found]
    width = max([X.shape[1], *(index + 1 for index in asked if not whole)])
    first = 0 if 0 in X.indices or (0 in asked and not whole) else 1
    limits.check_shape(where, len(y) if whole else 1, width)
    X.resize(len(y), width)
    label = next((name for name in names if not _FEATURE.fullmatch(name)), "label")
    table = name_columns(where, [label, *(f"x{index}" for index in range(first, width))])
    account = (f"the label is named {quoted(label)}, and the features x{first} and so on",)
    rows = np.array(list(lines), dtype=np.int64)
    size = limits.piece_rows(width)
    for start in range(0, len(y), size):
        some = slice(start, start + size)
        cells = [y[some], *X[some].toarray().T[first:]]
        columns = dict(zip(table.columns, cells, strict=True))
        yield replace(table, columns=columns, rows=rows[some], account=account)


def _lines(text: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text, 1):
        if data := line.partition("#")[0].strip():
            yield number, data


def _load(lines: Iterable[str]) -> Any:
    from sklearn.datasets import load_svmlight_file

    return load_svmlight_file(io.BytesIO("\n".join(lines).encode()), zero_based=True)
