"""Fitting models on one training set, sharing what does not change the numbers."""

import json
import random
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import sklearn
from sklearn.utils.class_weight import compute_sample_weight

from ensembench.core.types import Floats, Integers, Params
from ensembench.models.fitted import Fitted, FittedModel, FittedStack, FittedVote, NoEnsemble, Query
from ensembench.models.folds import most_folds, stratified_folds
from ensembench.models.model import Estimator, Model, Voter
from ensembench.models.notes import InfeasibleError, note
from ensembench.models.preprocessing import Preprocessor, Scale
from ensembench.models.sampling import Rows
from ensembench.models.strategies import PREFIX, STRATEGIES, split_params

STACK_FOLDS = 5


@dataclass(frozen=True)
class Setup:
    """How the rows are treated on their way to a model."""

    seed: int = 0
    scale: Scale = "standard"
    strategy: str = "none"
    categorical: tuple[int, ...] = ()


class Trainer:
    """Holds training rows and nothing else, so nothing that it fits can see a test row."""

    def __init__(
        self, X: Floats, y: Integers, setup: Setup, groups: Integers | None = None
    ) -> None:
        self._X, self._y, self._groups, self._setup = X, y, groups, setup
        self._strategy = STRATEGIES[setup.strategy]
        self._resampled: dict[str, Rows] = {}
        self._voters: dict[str, FittedModel] = {}
        self._held_out_opinions: dict[str, Floats] = {}

    def on(self, rows: Integers) -> "Trainer":
        groups = None if self._groups is None else self._groups[rows]
        return Trainer(self._X[rows], self._y[rows], self._setup, groups)

    def fit(self, model: Model, params: Params) -> Fitted:
        """``params`` are the model's own, and the strategy's under the prefix ``strategy__``."""
        if not model.voters:
            return self.fit_single(model, params)
        voters = tuple(self._voter(voter, params) for voter in model.voters)
        if model.combiner is None:
            return FittedVote(voters)
        opinions = np.column_stack([self._held_out(voter, params) for voter in model.voters])
        second_level = Trainer(
            opinions, self._y, replace(self._setup, scale="none", categorical=())
        )
        own = {
            name: value
            for name, value in params.items()
            if "__" not in name or name.startswith(PREFIX)
        }
        return FittedStack(voters, second_level.fit_single(model.combiner, own))

    def fit_single(self, model: Model, params: Params, voter: str = "") -> FittedModel:
        own, treatment = split_params(params)
        treatment = {**self._strategy.defaults, **treatment}
        rows = self._rows(treatment)
        estimator = model.build(own, rows.seed, rows.X.shape[1])
        weights: dict[str, Any] = {}
        if self._strategy.weighs_classes:
            ratio = treatment["cost_ratio"]
            by_class = ratio if ratio == "balanced" else {0: 1.0, 1: float(ratio)}
            match model.weight_argument(estimator):
                case "class_weight":
                    own = {**own, "class_weight": by_class}
                    estimator = model.build(own, rows.seed, rows.X.shape[1])
                case "sample_weight":
                    weights["sample_weight"] = compute_sample_weight(by_class, rows.y)
                case _ if voter:
                    note(f"the voter {voter} takes no weights; the others are weighted")
                case _:
                    raise ValueError(f"{model.title} takes no class weights")
        return FittedModel(self._preprocessor, _fit(model, estimator, rows, weights))

    @cached_property
    def _preprocessor(self) -> Preprocessor:
        return Preprocessor(self._X, self._setup.categorical, self._setup.scale)

    def _rows(self, treatment: Params) -> Rows:
        resample = self._strategy.resample
        key = _key(treatment if resample else {})
        if key not in self._resampled:
            X = self._preprocessor.transform(self._X)
            rows = Rows(X, self._y, self._preprocessor.indicator_blocks, self._setup.seed)
            self._resampled[key] = resample(rows, **treatment) if resample else rows
        return self._resampled[key]

    def _voter(self, voter: Voter, params: Params) -> FittedModel:
        own = _voter_params(voter, params)
        key = _key([voter.name, own])
        if key not in self._voters:
            self._voters[key] = self.fit_single(voter.model, own, voter.name)
        return self._voters[key]

    def _held_out(self, voter: Voter, params: Params) -> Floats:
        """The voter's opinion of each row, from a fit (and a resampling) that never saw it."""
        own = _voter_params(voter, params)
        key = _key([voter.name, own])
        if key not in self._held_out_opinions:
            opinions = np.empty(len(self._y))
            for trainer, held_out, query in self._stack_folds:
                fitted = trainer.fit_single(voter.model, own, voter.name)
                opinions[held_out] = fitted.confidence(query)
            self._held_out_opinions[key] = opinions
        return self._held_out_opinions[key]

    @cached_property
    def _stack_folds(self) -> list[tuple["Trainer", Integers, Query]]:
        folds = min(STACK_FOLDS, most_folds(self._y, self._groups))
        if folds < 2:
            raise InfeasibleError("stacking needs the rare class in at least two folds")
        if folds < STACK_FOLDS:
            note(f"the stack used {folds} folds, not {STACK_FOLDS}: the rare class fills no more")
        return [
            (self.on(train), held_out, Query(self._X[held_out]))
            for train, held_out in stratified_folds(self._y, self._groups, folds, self._setup.seed)
        ]


def check_values(estimator: Estimator) -> None:
    """Raise if scikit-learn's own rules refuse a parameter, the nested ones included."""
    nested = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
    for each in (estimator, *nested):
        if hasattr(each, "_parameter_constraints") and hasattr(each, "_validate_params"):
            each._validate_params()


def _fit(model: Model, estimator: Estimator, rows: Rows, weights: Params) -> Estimator:
    if model.custom:
        # A user's model may draw from the global generators.
        random.seed(rows.seed)
        np.random.seed(rows.seed)  # noqa: NPY002
        estimator.fit(rows.X.copy(), rows.y.copy(), **weights)
        return estimator
    check_values(estimator)
    try:
        # Checked once above, the parameters need not be checked again for each tree; the readers
        # have refused infinite values, and missing ones are imputed.
        with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
            return estimator.fit(rows.X, rows.y, **weights)
    except ValueError as error:
        if "nu is infeasible" in str(error):
            limit = 2 * rows.minority / len(rows.y)
            raise InfeasibleError(
                f"nu = {estimator.nu:g} exceeds twice the minority share, {limit:.3g}"
            ) from error
        if "worse than random" in str(error):
            note("the first weak learner was no better than chance, so the majority is predicted")
            return NoEnsemble().fit(rows.X, rows.y)
        raise


def _voter_params(voter: Voter, params: Params) -> Params:
    own = f"{voter.name}__"
    return {
        name.removeprefix(own): value
        for name, value in params.items()
        if name.startswith((own, PREFIX))
    }


def _key(value: object) -> str:
    return json.dumps(value, sort_keys=True)
