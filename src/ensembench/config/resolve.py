"""Checking a config's models and strategies against the catalogues, before any fit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ensembench.config.document import Origin, Place, as_number
from ensembench.config.entries import Entry, ModelEntry
from ensembench.core.errors import InputError, suggest
from ensembench.core.task_type import TaskName, TaskType
from ensembench.core.types import Params
from ensembench.models.catalogue import why_not_for_task
from ensembench.models.model import Model
from ensembench.models.notes import collect_notes
from ensembench.models.reference import ModelReference
from ensembench.models.spaces import Space
from ensembench.models.strategies import STRATEGIES, value_problem
from ensembench.models.trainer import check_values

_THREADS = ("n_jobs", "num_threads", "nthread", "thread_count")


@dataclass(frozen=True)
class ResolvedModel:
    entry: Entry
    reference: ModelReference
    # Values that the estimator will refuse. They do not stop a run: such a candidate just loses.
    warnings: tuple[str, ...]


def resolve_models(
    entries: Mapping[str, Entry], task_type: TaskType, base: Path, origin: Origin
) -> tuple[dict[str, ResolvedModel], list[str]]:
    """The models that apply to the task, and why each of the others does not."""
    models, left_out, task = {}, [], task_type.name
    for label, entry in entries.items():
        if reason := why_not_for_task(entry.use, task):
            left_out.append(f"{label} is not applicable, as {reason}; it is left out.")
        else:
            models[label] = resolve_model(entry, base, origin, ("models", label), task)
    if entries and not models:
        raise origin.error(("models",), f"nothing is left to run: {left_out[0]}")
    return models, left_out


def resolve_model(
    entry: Entry, base: Path, origin: Origin, place: Place, task: TaskName = "classification"
) -> ResolvedModel:
    """Find the model, give it the default grid if it has none, and check each parameter."""
    try:
        frame = getattr(entry, "input", None) == "frame"
        reference = ModelReference.find(entry.use, base, frame, task)
        model = reference.load()
        first = {name: value for _, name, value in reversed(list(_settings(entry)))}
        known = _parameter_names(model, first)
        if model.custom and (known is None or known >= set(first)):
            _check_interface(model, first)
    except InputError as error:
        raise origin.error((*place, "use"), str(error)) from None
    except Exception as error:
        message = f"{entry.use} could not be created: {type(error).__name__}: {error}"
        raise origin.error(place, message) from None
    _check_names(entry, known, origin, place)
    given = _check_no_overlap(entry, model, origin, place)
    if isinstance(entry, ModelEntry) and entry.input and not model.custom:
        message = f"`input` is for a model of your own; {entry.use} is given what it needs."
        raise origin.error((*place, "input"), message)
    if isinstance(entry, ModelEntry) and entry.search is not None:
        space = _space(entry, model, given, origin, place)
        entry = entry.model_copy(
            update={"search": entry.search.model_copy(update={"space": space})}
        )
    elif not entry.has_own_grid:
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
            raise origin.error((*place, *where, name), problem)


def _space(entry: ModelEntry, model: Model, given: set[str], origin: Origin, place: Place) -> Space:
    """The entry's own, or the catalogue's less whatever `params` fixes."""
    search = entry.search
    if search is None or search.space is None:
        space = {name: each for name, each in model.space.items() if name not in given}
    else:
        space = {
            name: list(map(as_number, each))
            if isinstance(each, list) and not model.custom
            else each
            for name, each in search.space.items()
        }
    if model.custom and search and search.space is None and search.trials > 1:
        message = "a model of your own has no space yet. List its ranges under `space`."
        raise origin.error((*place, "search"), message)
    if model.custom:
        for name, parameter in model.signature.items():
            if name in space and parameter.default is parameter.empty:
                message = f"the first trial is the model's default, so give {name} a default value."
                raise origin.error((*place, "search", "space", name), message)
    return space


def _parameter_names(model: Model, params: Params) -> set[str] | None:
    try:
        return model.parameter_names(params)
    except TypeError:
        # A misspelt required argument should read as a misspelling, not as a missing argument.
        if model.custom and any(
            "__" not in name and name not in model.signature for name in params
        ):
            return set(model.signature)
        raise


def _check_interface(model: Model, params: Params) -> None:
    estimator = model.build(params, seed=0, n_features=1)
    for method in ("fit", "predict"):
        if not hasattr(estimator, method):
            raise InputError(
                f"{model.title} has no {method} method; a model needs fit and predict."
            )


def _settings(entry: Entry) -> Iterator[tuple[Place, str, Any]]:
    """Each value that the entry names, the ends of its ranges included, and where."""
    yield from ((("params",), name, value) for name, value in entry.params.items())
    yield from ((("grid",), name, value) for name, axis in entry.grid.items() for value in axis)
    for name, each in _own_space(entry).items():
        values = each if isinstance(each, list) else each.get("log") or each["linear"]
        yield from ((("search", "space"), name, value) for value in values)


def _own_space(entry: Entry) -> Space:
    return (entry.search.space or {}) if isinstance(entry, ModelEntry) and entry.search else {}


def _check_names(entry: Entry, known: set[str] | None, origin: Origin, place: Place) -> None:
    for where, name, value in _settings(entry):
        if known is not None and name not in known:
            nested = sorted(each for each in known if each.endswith(f"__{name}"))
            hint = f"Did you mean {nested[0]!r}?" if nested else suggest(name, known)
            if any(name in strategy.defaults for strategy in STRATEGIES.values()):
                hint += f" A strategy's {name} goes under that strategy, in `strategies:`."
            message = f"{entry.use} has no parameter {name!r}. {hint}"
            raise origin.error((*place, *where, name), message)
        if name.rpartition("__")[2] in _THREADS and value != 1:
            message = f"each task runs on one thread, so remove {name}; --jobs sets how many run."
            raise origin.error((*place, *where, name), message)


def _check_no_overlap(entry: Entry, model: Model | None, origin: Origin, place: Place) -> set[str]:
    """Refuse a parameter that is set twice, under any of its names. Returns those that are set."""
    given: dict[str, str] = {}
    sections = {
        ("params",): entry.params,
        ("grid",): entry.grid,
        ("search", "space"): _own_space(entry),
    }
    for where, names in sections.items():
        for name in names:
            usual = model.aliases().get(name, name) if model else name
            if model and (model.has_width or model.voters) and name.endswith("sigma"):
                usual = name.removesuffix("sigma") + "gamma"
            if usual in given:
                message = f"{name} sets what {given[usual]} sets already. Keep one of them."
                raise origin.error((*place, *where, name), message)
            given[usual] = ".".join([*where, name])
    return set(given)


def _refused_values(entry: Entry, model: Model, origin: Origin, place: Place) -> Iterator[str]:
    if model.custom or model.voters:
        return
    for where, name, value in _settings(entry):
        try:
            with collect_notes():
                check_values(model.build({name: value}, seed=0, n_features=1))
        except (ValueError, TypeError, AttributeError) as error:
            yield f"{origin.at((*place, *where, name))}: {error} Fits with this value will fail."
