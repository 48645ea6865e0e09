"""What a template handles besides text, lists and mappings. Nothing here reaches a file."""

from collections.abc import Callable
from typing import Any, Self

from jinja2 import ChainableUndefined

from ensembench.core.errors import InputError
from ensembench.report import wording as w
from ensembench.report.scale import Scale


class Number(float):
    """A number that prints as the tables do."""

    _text: str

    def __new__(cls, value: float, text: str) -> Self:
        number = super().__new__(cls, value)
        number._text = text
        return number

    def __str__(self) -> str:
        return self._text


def scored(scale: Scale, value: float) -> Number:
    """A score. A mean of errors in different units says what it is, lest it be taken for one."""
    text = f"{scale.prose(abs(value))} behind the best" if scale.relative else scale.score(value)
    return Number(scale.factor * value, text)


def ordinal(place: int) -> Number:
    return Number(place, w.ordinal(place))


class Name(str):
    """A label, which prints as the front matter's `names` say."""

    _text: str

    def __new__(cls, label: str, text: str) -> Self:
        name = super().__new__(cls, label)
        name._text = text
        return name

    def __str__(self) -> str:
        return self._text


class Record(dict[str, Any]):
    """Named values, which together print as one text."""

    def __init__(self, text: str, **values: Any) -> None:
        super().__init__(values)
        self._text = text

    def __str__(self) -> str:
        return self._text


class AbsentError(InputError):
    """A name that is spelt right, but that the results do not hold, or no longer do."""


def _absent(absent: "Absent", *_: Any, **__: Any) -> "Absent":
    return absent


def _false(*_: Any) -> bool:
    return False


class Absent(ChainableUndefined):
    """An absent result. Whatever is made of it is absent too, and it supports no claim."""

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _absent  # type: ignore[assignment]
    __truediv__ = __rtruediv__ = __neg__ = __abs__ = __round__ = _absent  # type: ignore[assignment]
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = _false  # type: ignore[assignment]
    __hash__ = ChainableUndefined.__hash__


def label(name: str) -> str:
    """A `Name` as the plain label that it is."""
    return name[:] if isinstance(name, Name) else str(name)


def has_absent(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(has_absent, value.values()))
    return (
        any(map(has_absent, value))
        if isinstance(value, list | tuple)
        else isinstance(value, Absent)
    )


Functions = dict[str, Callable[..., Any]]
