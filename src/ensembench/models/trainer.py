"""Fitting models on one training set, sharing what does not change the numbers."""

import json
import random
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import sklearn
from scipy.spatial import KDTree
from sklearn.utils.class_weight import compute_sample_weight

from ensembench.core.types import Floats, Integers, Params, Targets
from ensembench.models.features.expansion import Expansion, text_folds
from ensembench.models.fitted import (
    Fitted,
    FittedAverage,
    FittedModel,
    FittedRegressor,
    FittedStack,
    FittedVote,
    NoEnsemble,
    Query,
    SeenClasses,
)
from ensembench.models.folds import make_folds, most_folds
from ensembench.models.model import Estimator, Model, Voter
from ensembench.models.notes import InfeasibleError, note
from ensembench.models.one_vs_rest import fit_estimator
from ensembench.models.preprocessing import (
    AnyPreprocessor,
    Coding,
    FramePreprocessor,
    Input,
    NativePreprocessor,
    Preprocessor,
    Scale,
)
from ensembench.models.sampling import SYNTHETIC, TrainingRows
from ensembench.models.stopping import (
    Labelled,
    Validation,
    own_class_weights,
    own_settings,
    refit_params,
)
from ensembench.models.strategies import PREFIX, STRATEGIES, split_params
from ensembench.models.target_scale import TargetScale
from ensembench.models.user_imports import importer

STACK_FOLDS = 5


@dataclass(frozen=True)
class Setup:
    """How the rows are treated on their way to a model."""

    seed: int = 0
    scale: Scale = "standard"
    strategy: str = "none"
    categorical: tuple[int, ...] = ()
    # 0 for a quantity.
    n_classes: int = 2
    coding: Coding | None = None
    # Whether the fits are those of a `search:`.
    searching: bool = False
    # Whether the checks for leaks ran, which decides how groups are dealt into folds.
    checked: bool = False


@dataclass(frozen=True, eq=False)
class _Prepared:
    """The training rows for one kind of input, and what prepares other rows alike."""

    X: Floats
    preprocessor: AnyPreprocessor
    expansion: Expansion | None = None


class Trainer:
    """A fitter of models that holds training rows alone, so that none can see a test row."""

    def __init__(
        self,
        X: Floats,
        y: Targets,
        setup: Setup,
        groups: Integers | None = None,
        times: Integers | None = None,
    ) -> None:
        self._X, self._y, self._groups, self._times, self._setup = X, y, groups, times, setup
        self._strategy = STRATEGIES[setup.strategy]
        self._regression = setup.n_classes == 0
        self._prepared: dict[Input, _Prepared] = {}
        self._resampled: dict[str, TrainingRows] = {}
        self._voters: dict[str, FittedModel] = {}
        self._oof_predictions: dict[str, Floats] = {}

    def on(self, rows: Integers) -> "Trainer":
        groups, times = (
            None if each is None else each[rows] for each in (self._groups, self._times)
        )
        return Trainer(self._X[rows], self._y[rows], self._setup, groups, times)

    def fit(self, model: Model, params: Params, stop_on: Labelled | None = None) -> Fitted:
        """Fit a model. A booster stops early on the coded rows ``stop_on``.

        ``params`` are the model's own, and the strategy's under the prefix ``strategy__``.
        """
        if not model.voters:
            return self.fit_single(model, params, stop_on=stop_on)
        voters = tuple(self._voter(voter, params) for voter in model.voters)
        if model.combiner is None:
            return FittedAverage(voters) if self._regression else FittedVote(voters)
        # Folds that follow time never hold out the earliest rows.
        rows = np.sort(np.concatenate([held_out for _, held_out, _ in self._stack_folds]))
        features = np.column_stack([self._oof(voter, params)[rows] for voter in model.voters])
        # Probabilities share a scale already; quantities come in the target's unit.
        scale: Scale = "standard" if self._regression else "none"
        plain = replace(self._setup, scale=scale, categorical=(), coding=None)
        own = {
            name: value
            for name, value in params.items()
            if "__" not in name or name.startswith(PREFIX)
        }
        combiner = Trainer(features, self._y[rows], plain).fit_single(model.combiner, own)
        return FittedStack(voters, combiner)

    def refit(self, model: Model, params: Params, stopped: Fitted) -> Fitted:
        """Fit on all these rows what `stopped` is on fewer: a booster keeps its rounds and rate."""
        if isinstance(stopped, FittedModel) and stopped.rounds:
            params = refit_params(model, params, stopped.estimator, stopped.rounds)
        return self.fit(model, params)

    def fit_single(
        self, model: Model, params: Params, voter: str = "", stop_on: Labelled | None = None
    ) -> FittedModel:
        own, treatment = split_params(params)
        treatment = {**self._strategy.defaults, **treatment}
        kind = self._input(model)
        if kind not in self._prepared:
            self._prepared[kind] = self._prepare(kind)
        prepared, rows = self._prepared[kind], self._rows(kind, treatment)
        estimator = model.build(own, rows.seed, rows.X.shape[1])
        X = prepared.preprocessor.present(_filled(rows.X) if model.refuses_empty else rows.X)
        keywords = model.fit_keywords(X) if model.fit_keywords else {}
        if model.makes_folds:
            keywords |= self._structure(prepared.X, rows)
        if self._strategy.weighs_classes:
            ratio = treatment["cost_ratio"]
            by_class = ratio if ratio == "balanced" else {0: 1.0, 1: float(ratio)}
            match model.weight_argument(estimator):
                case "class_weight":
                    own = {**own, "class_weight": by_class}
                    estimator = model.build(own, rows.seed, rows.X.shape[1])
                case "sample_weight":
                    keywords["sample_weight"] = compute_sample_weight(by_class, rows.y)
                case _ if voter:
                    note(f"the voter {voter} takes no weights; the others are weighted")
                case _:
                    raise ValueError(f"{model.title} takes no class weights")
        scale = TargetScale.of(model, own, rows.y) if self._regression else None
        held = None
        if stop_on is not None and model.stopping is not None:
            if scale is None:
                by_class = own_class_weights(model, estimator, rows.y)
                held = self._weighted(stop_on, rows.y, keywords.get("sample_weight"), by_class)
            else:
                held = Validation(stop_on.X, scale.apply(stop_on.y))
            watched = Query(held.X).rows(prepared.expansion, prepared.preprocessor)
            held = replace(held, X=watched, settings=own_settings(model, own))
        train = Labelled(X, rows.y if scale is None else scale.apply(rows.y))
        fitted, rounds = _fit(model, estimator, train, held, rows.seed, keywords)
        parts = (prepared.preprocessor, fitted, self._classes, rounds, prepared.expansion)
        return FittedModel(*parts) if scale is None else FittedRegressor(*parts, scale)

    @cached_property
    def _classes(self) -> SeenClasses:
        if self._regression:
            return SeenClasses(0, ())
        return SeenClasses.of(self._y, self._setup.n_classes)

    def _weighted(
        self, held: Labelled, y: Integers, sample_weight: Floats | None, class_weights: Floats
    ) -> Validation:
        """The held-out rows of the classes seen, each counting as a training row of its class does.

        `y` holds the training rows' classes once they are resampled.
        """
        known = np.isin(held.y, self._classes.seen)
        classes = np.searchsorted(self._classes.seen, held.y[known])
        sizes = np.unique(self._y, return_counts=True)[1]
        factors = class_weights * np.bincount(y, sample_weight) / sizes
        return Validation(
            held.X[known], classes, None if (factors == 1).all() else factors[classes]
        )

    def _input(self, model: Model) -> Input:
        if self._strategy.interpolates:
            return "encoded"
        return (self._setup.searching and model.search_input) or model.input

    @cached_property
    def _expanded(self) -> tuple[Expansion | None, Floats]:
        coding = self._setup.coding
        if coding is None or not coding.expands:
            return None, self._X
        expansion = Expansion(coding, self._X)
        folds = text_folds(self._y, self._groups, self._times, self._setup.seed)
        return expansion, expansion.fit_transform(self._X, self._y, folds)

    def _prepare(self, kind: Input) -> _Prepared:
        setup = self._setup
        if kind == "frame" and setup.coding is not None:
            return _Prepared(self._X, FramePreprocessor(setup.coding))
        expansion, X = self._expanded
        categorical = expansion.categorical if expansion else setup.categorical
        preprocessor: AnyPreprocessor
        if kind == "encoded":
            # Only here is a weekday a category: trees can cut its order anywhere.
            cyclic = expansion.cyclic if expansion else ()
            preprocessor = Preprocessor(X, categorical + cyclic, setup.scale)
        else:
            preprocessor = NativePreprocessor(X, categorical)
        return _Prepared(preprocessor.transform(X), preprocessor, expansion)

    def _rows(self, kind: Input, treatment: Params) -> TrainingRows:
        resample, prepared = self._strategy.resample, self._prepared[kind]
        key = _key([kind, treatment if resample else {}])
        if key not in self._resampled:
            y = self._y if self._regression else np.searchsorted(self._classes.seen, self._y)
            blocks = prepared.preprocessor.indicator_blocks
            rows = TrainingRows(prepared.X, y, blocks, self._setup.seed)
            self._resampled[key] = resample(rows, **treatment) if resample else rows
        return self._resampled[key]

    def _structure(self, real: Floats, rows: TrainingRows) -> Params:
        """What a model that makes folds of its own must know: which rows belong together."""
        groups, times = self._groups, self._times
        if self._strategy.resample is not None:
            # A synthetic row goes with the nearest real one.
            sources = np.arange(len(rows.y)) if rows.sources is None else rows.sources.copy()
            unknown = sources == SYNTHETIC
            if unknown.any():
                sources[unknown] = KDTree(np.nan_to_num(real)).query(
                    np.nan_to_num(rows.X[unknown])
                )[1]
            if groups is not None:
                groups = groups[sources]
            elif times is None:
                groups = sources
            times = None if times is None else times[sources]
        return {"groups": groups, "time": times}

    def _voter(self, voter: Voter, params: Params) -> FittedModel:
        own = _voter_params(voter, params)
        key = _key([voter.name, own])
        if key not in self._voters:
            self._voters[key] = self.fit_single(voter.model, own, voter.name)
        return self._voters[key]

    def _oof(self, voter: Voter, params: Params) -> Floats:
        """The voter's prediction for each row, from a fit (and a resampling) that never saw it."""
        own = _voter_params(voter, params)
        key = _key([voter.name, own])
        if key not in self._oof_predictions:
            classes = self._setup.n_classes
            predictions = np.zeros(len(self._y) if classes <= 2 else (len(self._y), classes))
            for trainer, held_out, query in self._stack_folds:
                fitted = trainer.fit_single(voter.model, own, voter.name)
                predictions[held_out] = fitted.confidence(query)
            self._oof_predictions[key] = predictions
        return self._oof_predictions[key]

    @cached_property
    def _stack_folds(self) -> list[tuple["Trainer", Integers, Query]]:
        folds = min(STACK_FOLDS, most_folds(self._y, self._groups))
        if self._times is not None:
            folds = min(folds, len(np.unique(self._times)) - 1)
        scarce = "the training set" if self._regression else "the rare class"
        if folds < 2:
            raise InfeasibleError(f"stacking needs {scarce} in at least two folds")
        if folds < STACK_FOLDS:
            note(f"the stack used {folds} folds, not {STACK_FOLDS}: {scarce} fills no more")
        setup = self._setup
        splits = make_folds(self._y, self._groups, self._times, folds, setup.seed, setup.checked)
        return [(self.on(train), rows, Query(self._X[rows])) for train, rows in splits]


def check_values(estimator: Estimator) -> None:
    """Raise if scikit-learn's own rules refuse a parameter, the nested ones included."""
    nested = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
    for each in (estimator, *nested):
        if hasattr(each, "_parameter_constraints") and hasattr(each, "_validate_params"):
            each._validate_params()


def _fit(
    model: Model,
    estimator: Estimator,
    train: Labelled,
    held: Validation | None,
    seed: int,
    keywords: Params,
) -> tuple[Estimator, int | None]:
    if model.custom:
        # A user's model may draw from the global generators.
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        with importer.calling():
            estimator.fit(train.X.copy(), train.y.copy(), **keywords)
        return estimator, None
    check_values(estimator)
    try:
        # Checked once above, the parameters need not be checked again for each tree; the readers
        # have refused infinite values, and missing ones are imputed or understood.
        with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
            if held is not None and model.stopping is not None:
                return model.stopping.fit(model, estimator, train, held, **keywords)
            return fit_estimator(model, estimator, train.X, train.y, **keywords), None
    except ValueError as error:
        if "nu is infeasible" in str(error):
            sizes = np.bincount(train.y)
            limit = 2 * sizes.min() / (sizes.min() + sizes.max())
            raise InfeasibleError(
                f"nu = {estimator.nu:g} exceeds twice the minority share, {limit:.3g}"
            ) from error
        if "more than 1 class" in str(error):
            raise InfeasibleError(
                "a member's bootstrap sample missed the rarest class, which has only "
                f"{np.bincount(train.y).min()} of the {len(train.y)} training rows"
            ) from error
        if "worse than random" in str(error):
            note("the first weak learner was no better than chance, so the majority is predicted")
            return NoEnsemble().fit(train.X, train.y), None
        raise


def _filled(X: Floats) -> Floats:
    """The rows with zeros in each column that has no value, from which nothing can be learnt."""
    empty = np.isnan(X).all(axis=0)
    return np.where(empty, 0.0, X) if empty.any() else X


def _voter_params(voter: Voter, params: Params) -> Params:
    own = f"{voter.name}__"
    return {
        name.removeprefix(own): value
        for name, value in params.items()
        if name.startswith((own, PREFIX))
    }


def _key(value: object) -> str:
    return json.dumps(value, sort_keys=True)
