"""What the runner needs to know about a model, from the catalogue or from a user."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from ensembench.core.errors import InputError
from ensembench.core.types import Params

Estimator = Any
Axes = dict[str, list[Any]]
PER_FEATURE = "/d"


@dataclass(frozen=True)
class Complexity:
    unit: str
    count: Callable[[Estimator], int]


@dataclass(frozen=True, eq=False)
class Model:
    title: str
    family: str
    # Returns an unfitted estimator; called with keyword arguments.
    factory: Callable[..., Estimator]
    defaults: Params = field(default_factory=dict)
    grid: Axes = field(default_factory=dict)
    # The single learner that this ensemble has to beat.
    baseline: str | None = None
    complexity: Complexity | None = None
    # The fit with fewer `n_estimators`, read from a longer one; None if this one holds no such fit.
    first_members: Callable[[Estimator, int], Estimator | None] | None = None
    # Whether `gamma` is a kernel width, which `sigma` or a multiple of 1/d may give instead.
    has_width: bool = False
    # For estimators that take parameters which their signature does not show.
    more_parameters: Callable[[], set[str]] = set
    # How class weights reach it, when its signature misleads; "" for not at all.
    weights: str | None = None
    # Our own estimator's module, which holds its REVISION and maybe a warm_up().
    module: str | None = None
    # Rough milliseconds per fit (per member, for an ensemble) on 1,000 rows: orders the tasks.
    cost: float = 3.0
    # Past this many rows `compare` leaves the model out.
    most_rows: int | None = None
    voters: tuple["Voter", ...] = ()
    combiner: "Model | None" = None
    custom: bool = False

    def build(self, params: Params, seed: int, n_features: int) -> Estimator:
        """The unfitted estimator, seeded and on one thread."""
        params = {name: _with_number_keys(value) for name, value in params.items()}
        if self.has_width:
            params = _with_gamma(params, n_features)
        params = {**self.defaults, **params}
        nested = {name: params.pop(name) for name in list(params) if "__" in name}
        estimator = self.factory(**params)
        accepted = _settings(estimator, self.factory)
        imposed = {"random_state": seed, "n_jobs": 1}
        for name, current in accepted.items():
            last = name.rpartition("__")[2]
            # A catalogue ensemble seeds its own members; a user's pipeline does not.
            applies = name == last or (self.custom and (current is None or last == "n_jobs"))
            # scikit-learn warns of an `n_jobs` that has no effect, and its None means one.
            needless = last == "n_jobs" and current is None and not self.custom
            if last in imposed and applies and name not in params and not needless:
                nested.setdefault(name, imposed[last])
        if not hasattr(estimator, "set_params"):
            return self.factory(**params, **nested)
        return estimator.set_params(**nested) if nested else estimator

    def parameter_names(self, params: Params) -> set[str] | None:
        """What a config may set; None when the estimator takes any name."""
        if self.voters:
            names = {
                f"{voter.name}__{name}"
                for voter in self.voters
                for name in voter.model.parameter_names({}) or ()
            }
            return names | (self.combiner.parameter_names({}) or set() if self.combiner else set())
        signature = inspect.signature(self.factory).parameters
        open_ended = any(each.kind is each.VAR_KEYWORD for each in signature.values())
        if self.custom and open_ended:
            return None
        known = {name: params[name] for name in params if self.custom and name in signature}
        names = set(_settings(self.factory(**{**self.defaults, **known}), self.factory))
        return names | self.more_parameters() | ({"sigma"} if self.has_width else set())

    def weight_argument(self, estimator: Estimator) -> str:
        """``class_weight``, ``sample_weight``, or "" for an estimator that takes neither."""
        if self.weights is not None:
            return self.weights
        if "class_weight" in _settings(estimator, self.factory):
            return "class_weight"
        takes_rows = "sample_weight" in inspect.signature(estimator.fit).parameters
        return "sample_weight" if takes_rows else ""

    def revision(self) -> int:
        return int(import_module(self.module).REVISION) if self.module else 0

    def warm_up(self) -> None:
        """Pay for imports and compilation now, so that no timing or deadline includes them."""
        if self.module and hasattr(module := import_module(self.module), "warm_up"):
            module.warm_up()
        if not self.custom and not self.voters:
            self.factory(**self.defaults)


@dataclass(frozen=True)
class Voter:
    name: str
    model: Model


def lazily(module: str, name: str) -> Callable[..., Estimator]:
    """A factory that imports its estimator only when one is wanted."""

    def factory(**params: Any) -> Estimator:
        return getattr(import_library(module), name)(**params)

    return factory


def import_library(module: str) -> Any:
    try:
        return import_module(module)
    except (OSError, ValueError) as error:
        if "omp" not in str(error).lower():
            raise
        raise InputError(
            f"{module} needs the system's OpenMP library, which is missing. Install libgomp1 "
            "(Debian, Ubuntu), libgomp (Fedora) or libomp (macOS: brew install libomp)."
        ) from error


def per_feature(value: object) -> float | None:
    """The 0.5 of ``"0.5/d"``, or None for any other kind of value."""
    if isinstance(value, str) and (text := value.replace(" ", "")).endswith(PER_FEATURE):
        try:
            return float(text.removesuffix(PER_FEATURE))
        except ValueError:
            return None
    return None


def _with_gamma(params: Params, n_features: int) -> Params:
    params = dict(params)
    if "sigma" in params:
        sigma = params.pop("sigma")
        if not isinstance(sigma, int | float) or sigma <= 0:
            raise ValueError(f"sigma must be a positive number; got {sigma!r}")
        params["gamma"] = 1 / (2 * sigma**2)
    elif (multiple := per_feature(params.get("gamma"))) is not None:
        params["gamma"] = multiple / n_features
    return params


def _with_number_keys(value: Any) -> Any:
    """Undo JSON's turning ``class_weight: {0: 1, 1: 5}`` into text keys."""
    if isinstance(value, dict):
        return {int(key) if str(key).isdecimal() else key: each for key, each in value.items()}
    return value


def _settings(estimator: Estimator, factory: Callable[..., Estimator]) -> Params:
    if hasattr(estimator, "get_params") and hasattr(estimator, "set_params"):
        return dict(estimator.get_params())
    return dict.fromkeys(inspect.signature(factory).parameters)
