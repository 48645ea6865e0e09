"""What the runner needs to know about a model, from the catalogue or from a user."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from sklearn.base import ClassifierMixin
from sklearn.pipeline import Pipeline

from ensembench.core.errors import InputError
from ensembench.core.task_type import TaskName
from ensembench.core.types import Params
from ensembench.models.preprocessing import Input
from ensembench.models.spaces import Space, per_feature

Estimator = Any
Axes = dict[str, list[Any]]


@dataclass(frozen=True)
class Complexity:
    """A fitted model's size: what is counted, and how."""

    unit: str
    count: Callable[[Estimator], int]


@dataclass(frozen=True)
class Stopping:
    """How a booster finds its number of rounds on held-out rows, under `search:`."""

    # (model, estimator, training rows, held-out rows, **fit's keywords) → the fit, and its rounds.
    fit: Callable[..., tuple[Estimator, int]]
    most: int = 1_000
    parameter: str = "n_estimators"
    # The parameters by which a config sets its own patience.
    settings: tuple[str, ...] = ()
    # The parameters that weigh the classes in the fit, but not in the loss that stops it.
    class_weights: tuple[str, ...] = ()
    # Given the stopped fit, what a refit must be told, lest the library choose otherwise.
    pinned: Callable[[Estimator], Params] = lambda _: {}


@dataclass(frozen=True)
class Slider:
    """A control on the drawing page. ``name`` is the parameter as a config writes it."""

    name: str
    title: str
    low: float
    high: float
    start: float
    log: bool = False
    whole: bool = False


@dataclass(frozen=True)
class Demo:
    """The model on the drawing page."""

    hint: str
    sliders: tuple[Slider, ...] = ()
    # The page draws the lines where the output is ±1.
    margins: bool = False
    fixed: Params = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Model:
    """A kind of estimator: how to build it, tune it, and show it."""

    title: str
    family: str
    # Returns an unfitted estimator; called with keyword arguments.
    factory: Callable[..., Estimator]
    defaults: Params = field(default_factory=dict)
    # What `grid:` and `search:` try when a config lists nothing.
    grid: Axes = field(default_factory=dict)
    space: Space = field(default_factory=dict)
    # Its colour and marker in every figure.
    look: tuple[str, str] | None = None
    demo: Demo | None = None
    # The single learner that this ensemble has to beat.
    baseline: str | None = None
    complexity: Complexity | None = None
    # The fit with fewer `n_estimators`, read from a longer one; None if this one holds no such fit.
    first_members: Callable[[Estimator, int], Estimator | None] | None = None
    stopping: Stopping | None = None
    # Under `search:`, these replace `defaults`, and `search_input` replaces `input`.
    search_defaults: Params = field(default_factory=dict)
    input: Input = "encoded"
    search_input: Input | None = None
    # Whether a regressor is fitted to the standardised target, as its settings assume a unit.
    scales_target: bool = False
    # Whether `fit` refuses a column of numbers in which every value is missing.
    refuses_empty: bool = False
    # More keywords for `fit`, given the rows.
    fit_keywords: Callable[[Any], Params] | None = None
    # Whether `fit` makes folds of its own, and takes `groups` and `time` for them.
    makes_folds: bool = False
    # Whether this estimator knows two classes only, so that more go one against the rest.
    is_binary: Callable[[Estimator], bool] | None = None
    # Whether `gamma` is a kernel width, which `sigma` or a multiple of 1/d may give instead.
    has_width: bool = False
    # For a library that has several names for a parameter: each, with the one that we pass on.
    aliases: Callable[[], dict[str, str]] = dict
    # Parameters that a release got wrong. Tasks that set one have other keys than it gave them.
    corrected: frozenset[str] = frozenset()
    # How class weights reach it, when its signature misleads; "" for not at all.
    weights: str | None = None
    # Whose versions decide its numbers, besides NumPy, SciPy and scikit-learn.
    libraries: tuple[str, ...] = ()
    # Our own estimator's module, which holds its REVISION and maybe a warm_up().
    module: str | None = None
    # Rough milliseconds per fit (per member, for an ensemble) on 1,000 rows: orders the tasks.
    cost: float = 3.0
    # Past this many rows `compare` leaves the model out.
    most_rows: int | None = None
    voters: tuple["Voter", ...] = ()
    combiner: "Model | None" = None
    custom: bool = False
    task: TaskName = "classification"

    def build(self, params: Params, seed: int, n_features: int) -> Estimator:
        """The unfitted estimator, seeded and on one thread."""
        params = {name: _with_number_keys(value) for name, value in params.items()}
        if self.has_width:
            params = _with_gamma(params, n_features)
        params = {**self.defaults, **params}
        later = {name: params.pop(name) for name in list(params) if not self._constructs(name)}
        estimator = self.factory(**params)
        if self.task == "regression" and _is_classifier(estimator):
            raise InputError(f"{self.title} is a classifier, and the target is a quantity.")
        if not hasattr(estimator, "set_params"):
            imposed = self._imposed(estimator, params, seed)
            return self.factory(**params, **(imposed | later))
        # A pipeline's steps come first, since one that is switched off has no parameters.
        if steps := {name: later.pop(name) for name in list(later) if "__" not in name}:
            estimator.set_params(**steps)
        off = tuple(f"{name}__" for name, step in steps.items() if step in (None, "passthrough"))
        later = {name: value for name, value in later.items() if not name.startswith(off)}
        if later := self._imposed(estimator, params | steps, seed) | later:
            estimator.set_params(**later)
        for part in (estimator, *_settings(estimator, self.factory).values()):
            if _is_catboost(part):
                _tame_catboost(part, seed)
        return estimator

    def _constructs(self, name: str) -> bool:
        """Whether a parameter goes to the factory, rather than to `set_params`."""
        if "__" in name:
            return False
        return not self.custom or self._open_ended or name in self.signature

    @property
    def signature(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.factory).parameters

    @property
    def _open_ended(self) -> bool:
        return any(each.kind is each.VAR_KEYWORD for each in self.signature.values())

    def _imposed(self, estimator: Estimator, given: Params, seed: int) -> Params:
        imposed = {"random_state": seed, "n_jobs": 1}
        found = {}
        for name, current in _settings(estimator, self.factory).items():
            last = name.rpartition("__")[2]
            # A catalogue ensemble seeds its own members; a user's pipeline does not.
            applies = name == last or (self.custom and (current is None or last == "n_jobs"))
            # scikit-learn warns of an `n_jobs` that has no effect, and its None means one.
            needless = last == "n_jobs" and current is None and not self.custom
            if last in imposed and applies and name not in given and not needless:
                found[name] = imposed[last]
        return found

    def parameter_names(self, params: Params) -> set[str] | None:
        """What a config may set; None when the estimator takes any name."""
        if self.voters:
            names = {
                f"{voter.name}__{name}"
                for voter in self.voters
                for name in voter.model.parameter_names({}) or ()
            }
            return names | (self.combiner.parameter_names({}) or set() if self.combiner else set())
        if self.custom and self._open_ended:
            return None
        known = {name: params[name] for name in params if self.custom and name in self.signature}
        estimator = self.factory(**{**self.defaults, **known})
        settings = _settings(estimator, self.factory)
        parts = {"": estimator} | {f"{name}__": value for name, value in settings.items()}
        # CatBoost's `get_params` lists only what was set.
        unset = {
            prefix + name
            for prefix, part in parts.items()
            if _is_catboost(part)
            for name in inspect.signature(type(part)).parameters
        }
        width = ["sigma"] if self.has_width else []
        return {*settings, *known, *unset, *self.aliases(), *width}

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
    """A member of a vote or a stack, and the prefix of its parameters."""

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


def _is_classifier(estimator: Estimator) -> bool:
    # Given counts or ratings, one would run, and take them for unordered classes.
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    return isinstance(last, ClassifierMixin)


def _is_catboost(estimator: Estimator) -> bool:
    return any(each.__name__ == "CatBoost" for each in type(estimator).__mro__)


def _tame_catboost(estimator: Estimator, seed: int) -> None:
    """Seeded, on one thread, silent and writing no files, as far as its owner said nothing."""
    given = set(estimator.get_params())
    settings: Params = {"thread_count": 1}
    if not given & {"random_seed", "random_state"}:
        settings["random_seed"] = seed
    if not given & {"verbose", "silent", "logging_level", "verbose_eval"}:
        settings["verbose"] = 0
    if not given & {"allow_writing_files", "train_dir"}:
        settings["allow_writing_files"] = False
    estimator.set_params(**settings)
