"""More than two classes, for an estimator that knows only two."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.utils.metaestimators import available_if

from ensembench.core.types import Floats, Integers
from ensembench.models.model import Estimator, Model


@dataclass(frozen=True)
class OneVsRest:
    """A fit for each class, as scikit-learn's, but with sample weights and members to shorten."""

    members: tuple[Estimator, ...]

    def decision_function(self, X: Floats) -> Floats:
        return np.column_stack([member.decision_function(X) for member in self.members])

    def predict(self, X: Floats) -> Any:
        return self.decision_function(X).argmax(axis=1)

    @available_if(lambda self: hasattr(self.members[0], "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Floats) -> Any:
        each = np.column_stack([member.predict_proba(X)[:, 1] for member in self.members])
        # Through logarithms, since every member may give 0.
        return softmax(np.log(each.clip(min=np.finfo(float).tiny)), axis=1)


def fit_estimator(model: Model, estimator: Estimator, X: Any, y: Integers, **more: Any) -> Any:
    if model.is_binary is not None and y.max() > 1 and model.is_binary(estimator):
        targets = [(y == label).astype(np.int64) for label in range(y.max() + 1)]
        return OneVsRest(tuple(clone(estimator).fit(X, each, **more) for each in targets))
    estimator.fit(X, y, **more)
    return estimator


def shorten(model: Model, estimator: Estimator, count: int) -> Estimator | None:
    """The fit with `count` members, read from a longer one; None if that holds no such fit."""
    if isinstance(estimator, OneVsRest):
        members = tuple(shorten(model, member, count) for member in estimator.members)
        return None if any(member is None for member in members) else OneVsRest(members)
    return model.first_members(estimator, count) if model.first_members else None
