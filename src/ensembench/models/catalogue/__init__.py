"""The models that a config can name, simplest first.

An entry holds all that is known of a model, so adding one means adding one entry.
"""

from ensembench.core.task_type import TaskName
from ensembench.models.catalogue.boosters import BOOSTED
from ensembench.models.catalogue.ensembles import COMBINED, FOR_IMBALANCE
from ensembench.models.catalogue.regressors import REGRESSORS
from ensembench.models.catalogue.single import SINGLE
from ensembench.models.model import Model

# The classifiers.
CATALOGUE = SINGLE | COMBINED | BOOSTED | FOR_IMBALANCE
CATALOGUES: dict[TaskName, dict[str, Model]] = {
    "classification": CATALOGUE,
    "regression": REGRESSORS,
}
ENSEMBLES = frozenset(CATALOGUE) - frozenset(SINGLE)

_COUNTERPARTS = {"majority": "mean", "logistic": "linear", "mean": "majority", "linear": "logistic"}
_CLASSES_ONLY = {
    "naive_bayes": "it models the columns within each class",
    "rvm": "this relevance vector machine has a likelihood for classes only",
    "landmarks": "it fits a classifier to the landmarks",
    "rff_boost": "its exponential loss is defined for two classes",
    **dict.fromkeys(FOR_IMBALANCE, "it balances classes"),
}


def counterpart(name: str, task: TaskName) -> str:
    """A model's name for this task: `linear` for `logistic`, `mean` for `majority`, and back."""
    return name if name in CATALOGUES[task] else _COUNTERPARTS.get(name, name)


def why_not_for_task(name: str, task: TaskName) -> str:
    """Why a catalogue model does not apply to this task; "" if it does, or is no such model."""
    if name in CATALOGUES[task]:
        return ""
    if name in _COUNTERPARTS:
        return f"it is not for {task}, where {_COUNTERPARTS[name]} takes its place"
    if name in CATALOGUE:
        return f"{_CLASSES_ONLY.get(name, 'it predicts classes')}, and the target is a quantity"
    return ""
