"""What happened during a fit that its results should mention.

Notes travel as warnings, so that ours and the libraries' arrive by the same road.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from sklearn.exceptions import ConvergenceWarning

_LONGEST = 300


class Note(UserWarning):
    pass


class InfeasibleError(ValueError):
    """These parameters admit no model on these rows."""


def note(text: str) -> None:
    warnings.warn(text, Note, stacklevel=2)


@contextmanager
def collect_notes() -> Iterator[list[str]]:
    """Yield a list that holds, once the block ends, each distinct note in order."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        # scikit-learn replays every filter for every tree that it fits, so keep just one.
        warnings.resetwarnings()
        warnings.simplefilter("always")
        try:
            yield notes
        finally:
            notes.extend(dict.fromkeys(filter(None, map(_as_note, caught))))


def describe_failure(error: BaseException) -> str:
    if isinstance(error, InfeasibleError):
        return f"infeasible: {error}"
    return f"{type(error).__name__}: {_shorten(error)}"


def _as_note(warning: warnings.WarningMessage) -> str:
    if issubclass(warning.category, Note):
        return str(warning.message)
    if issubclass(warning.category, ConvergenceWarning):
        return "the solver stopped before converging (iteration cap)"
    if issubclass(warning.category, UserWarning | RuntimeWarning):
        return f"warning: {_shorten(warning.message)}"
    return ""


def _shorten(message: object) -> str:
    text = " ".join(str(message).split())
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
