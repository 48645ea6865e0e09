"""Checking a config's models and strategies against the catalogues, before any fit."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ensembench.config.document import Origin, Place, as_number
from ensembench.config.entries import Entry
from ensembench.core.errors import InputError, suggest
from ensembench.core.types import Params
from ensembench.models.adapters import lightgbm_names
from ensembench.models.model import Model
from ensembench.models.notes import collect_notes
from ensembench.models.reference import ModelReference
from ensembench.models.strategies import STRATEGIES, value_problem
from ensembench.models.trainer import check_values


@dataclass(frozen=True)
class ResolvedModel:
    entry: Entry
    reference: ModelReference
    # Values that the estimator will refuse. They do not stop a run: such a candidate just loses.
    warnings: tuple[str, ...]


def resolve_model(entry: Entry, base: Path, origin: Origin, place: Place) -> ResolvedModel:
    """Find the model, give it the default grid if it has none, and check each parameter."""
    try:
        reference = ModelReference.find(entry.use, base)
        model = reference.load()
        first = {**entry.params, **{name: values[0] for name, values in entry.grid.items()}}
        if model.custom:
            _check_signature(model, first)
        known = model.parameter_names(first)
        if model.custom:
            _check_interface(model, {n: v for n, v in first.items() if known is None or n in known})
    except _UnknownParameterError as unknown:
        known = unknown.known
    except InputError as error:
        raise origin.error((*place, "use"), str(error)) from None
    except Exception as error:
        message = f"{entry.use} could not be created: {type(error).__name__}: {error}"
        raise origin.error(place, message) from None
    _check_names(entry, known, origin, place)
    given = _check_no_overlap(entry, model, origin, place)
    if not entry.has_own_grid:
        grid = {name: axis for name, axis in model.grid.items() if name not in given}
        entry = entry.model_copy(update={"grid": grid})
    if not model.custom:
        # No catalogue model wants digits as text, so `C: "1e-3"` is a number too.
        params = {name: as_number(value) for name, value in entry.params.items()}
        grid = {name: list(map(as_number, axis)) for name, axis in entry.grid.items()}
        entry = entry.model_copy(update={"params": params, "grid": grid})
    return ResolvedModel(entry, reference, tuple(_refused_values(entry, model, origin, place)))


def check_strategy(entry: Entry, origin: Origin, place: Place) -> None:
    if entry.use not in STRATEGIES:
        message = f"unknown strategy {entry.use!r}. {suggest(entry.use, STRATEGIES)}"
        raise origin.error((*place, "use"), message)
    _check_names(entry, set(STRATEGIES[entry.use].defaults), origin, place)
    _check_no_overlap(entry, None, origin, place)
    for where, name, value in _settings(entry):
        if problem := value_problem(name, value):
            raise origin.error((*place, where, name), problem)


class _UnknownParameterError(Exception):
    def __init__(self, known: set[str]) -> None:
        self.known = known


def _check_signature(model: Model, params: Params) -> None:
    """A misspelt required argument should read as a misspelling, not as a missing argument."""
    signature = inspect.signature(model.factory).parameters
    open_ended = any(each.kind is each.VAR_KEYWORD for each in signature.values())
    if not open_ended and any("__" not in name and name not in signature for name in params):
        raise _UnknownParameterError(set(signature))


def _check_interface(model: Model, params: Params) -> None:
    estimator = model.build(params, seed=0, n_features=1)
    for method in ("fit", "predict"):
        if not hasattr(estimator, method):
            raise InputError(
                f"{model.title} has no {method} method; a model needs fit and predict."
            )


def _settings(entry: Entry) -> Iterator[tuple[str, str, Any]]:
    yield from (("params", name, value) for name, value in entry.params.items())
    yield from (("grid", name, value) for name, axis in entry.grid.items() for value in axis)


def _check_names(entry: Entry, known: set[str] | None, origin: Origin, place: Place) -> None:
    for where, name, value in _settings(entry):
        if known is not None and name not in known:
            nested = sorted(each for each in known if each.endswith(f"__{name}"))
            hint = f"Did you mean {nested[0]!r}?" if nested else suggest(name, known)
            if any(name in strategy.defaults for strategy in STRATEGIES.values()):
                hint += f" A strategy's {name} goes under that strategy, in `strategies:`."
            message = f"{entry.use} has no parameter {name!r}. {hint}"
            raise origin.error((*place, where, name), message)
        if name.rpartition("__")[2] in ("n_jobs", "num_threads", "nthread") and value != 1:
            message = f"each task runs on one thread, so remove {name}; --jobs sets how many run."
            raise origin.error((*place, where, name), message)


def _check_no_overlap(entry: Entry, model: Model | None, origin: Origin, place: Place) -> set[str]:
    """Refuse a parameter that is set twice, under any of its names. Returns those that are set."""
    given: dict[str, str] = {}
    for where, names in (("params", entry.params), ("grid", entry.grid)):
        for name in names:
            usual = name
            if entry.use == "lightgbm":
                usual = lightgbm_names().get(name, name)
            elif model and (model.has_width or model.voters) and name.endswith("sigma"):
                usual = name.removesuffix("sigma") + "gamma"
            if usual in given:
                message = f"{name} sets what {given[usual]} sets already. Keep one of them."
                raise origin.error((*place, where, name), message)
            given[usual] = f"{where}.{name}"
    return set(given)


def _refused_values(entry: Entry, model: Model, origin: Origin, place: Place) -> Iterator[str]:
    if model.custom or model.voters:
        return
    for where, name, value in _settings(entry):
        try:
            with collect_notes():
                check_values(model.build({name: value}, seed=0, n_features=1))
        except (ValueError, TypeError, AttributeError) as error:
            yield f"{origin.at((*place, where, name))}: {error} Fits with this value will fail."
