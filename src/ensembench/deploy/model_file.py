"""An exported model as a file: a pickle that `joblib.load` opens."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
import joblib

from ensembench.core.errors import InputError
from ensembench.core.files import FORMAT, check_format
from ensembench.deploy.model import ExportedModel
from ensembench.models.notes import describe_failure
from ensembench.models.user_code import UserCode, by_value


@dataclass(frozen=True)
class _Call:
    """Unpickles as what the function returns."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


def pickled(model: ExportedModel, codes: Iterable[UserCode | None]) -> bytes:
    """A user's own code goes into the file, which then loads without it."""
    # Checked first, so that an earlier release says "upgrade" before it misses a class.
    check = _Call(check_format, (FORMAT, "This model"))
    try:
        with by_value(model, *codes) as portable:
            return bytes(cloudpickle.dumps(_Call(operator.getitem, ((check, portable), 1))))
    except Exception as error:
        raise InputError(f"The model cannot be saved: {describe_failure(error)}") from error


def load_model(path: Path) -> ExportedModel:
    advice = "`ensembench export results/<name>` makes one."
    if not path.is_file():
        raise InputError(f"There is no model {path}. {advice}")
    try:
        model = joblib.load(path) if _is_our_pickle(path) else None
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path} cannot be loaded: {describe_failure(error)}") from error
    if not isinstance(model, ExportedModel):
        raise InputError(f"{path} is no exported model. {advice}")
    return model


def _is_our_pickle(path: Path) -> bool:
    """Without unpickling it, which would run whatever it holds."""
    content = path.read_bytes()
    return content.startswith(b"\x80") and b"ensembench." in content
