"""What is done before or after a fit, to any model. Adding one means adding one entry here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf

from ensembench.core.task_type import TaskName
from ensembench.core.types import Params
from ensembench.models import sampling

# Marks a strategy's parameter among a model's.
PREFIX = "strategy__"


@dataclass(frozen=True)
class Strategy:
    """A treatment of unequal classes, or of a classifier's scores."""

    title: str
    defaults: Params = field(default_factory=dict)
    resample: Callable[..., sampling.TrainingRows] | None = None
    # Whether it measures distances between rows, which must then be encoded and imputed.
    interpolates: bool = False
    weighs_classes: bool = False
    moves_threshold: bool = False
    calibrates: bool = False

    @property
    def changes_fit(self) -> bool:
        return self.resample is not None or self.weighs_classes

    def why_not_for_task(self, task: TaskName) -> str:
        """Why it does not apply to this task; "" if it does."""
        if task == "classification":
            return ""
        if self.changes_fit:
            return "it balances classes, and the target is a quantity"
        if self.moves_threshold or self.calibrates:
            return "it adjusts the scores of classes, and the target is a quantity"
        return ""


_RATIO = {"ratio": 1.0}
_SMOTE = {**_RATIO, "k_neighbors": 5}

STRATEGIES = {
    "none": Strategy("no treatment"),
    "class_weight": Strategy("class weights", {"cost_ratio": "balanced"}, weighs_classes=True),
    "threshold": Strategy("a tuned decision threshold", moves_threshold=True),
    "calibrated": Strategy("calibrated probabilities", calibrates=True),
    "oversample": Strategy("random oversampling", _RATIO, sampling.oversample),
    "undersample": Strategy("random undersampling", _RATIO, sampling.undersample),
    "smote": Strategy("SMOTE", _SMOTE, sampling.smote, interpolates=True),
    "borderline_smote": Strategy(
        "borderline SMOTE",
        {**_SMOTE, "m_neighbors": 10},
        sampling.borderline_smote,
        interpolates=True,
    ),
    "adasyn": Strategy("ADASYN", _SMOTE, sampling.adasyn, interpolates=True),
    "smote_enn": Strategy(
        "SMOTE, then ENN", {**_SMOTE, "enn_neighbors": 3}, sampling.smote_enn, interpolates=True
    ),
}


def value_problem(name: str, value: object) -> str | None:
    """The rule that a strategy's parameter breaks, if any."""
    number = value if isinstance(value, int | float) and not isinstance(value, bool) else 0
    if name == "ratio":
        valid = 0 < number <= 1
        rule = "the minority's size over the majority's after resampling: above 0, at most 1"
    elif name == "cost_ratio":
        valid = value == "balanced" or 0 < number < inf
        rule = "a positive row's weight over a negative row's: a positive number, or 'balanced'"
    else:
        valid = isinstance(number, int) and number >= 1
        rule = "a whole number, at least 1"
    return None if valid else f"{name} is {rule}; got {value!r}."


def split_params(params: Params) -> tuple[Params, Params]:
    """A candidate's parameters, as the model's and the strategy's."""
    own = {name: value for name, value in params.items() if not name.startswith(PREFIX)}
    rest = {name.removeprefix(PREFIX): value for name, value in params.items() if name not in own}
    return own, rest
