"""The object that `ensembench export` saves."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from ensembench.analysis.intervals import COVERAGE
from ensembench.core.errors import InputError
from ensembench.core.files import FORMAT, check_format
from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats, Integers, Params
from ensembench.deploy.predictor import Predictor


class ExportedModel:
    """A tuned model that takes raw rows: a DataFrame with the training table's columns."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor

    @property
    def feature_names_in_(self) -> Any:
        """The columns that it uses. Rows may have others, in any order."""
        return np.array(self.predictor.coding.columns, dtype=object)

    @property
    def n_features_in_(self) -> int:
        """How many columns it uses."""
        return len(self.predictor.coding.columns)

    @property
    def best_params_(self) -> Params:
        """The chosen parameters or an ensemble's weights, and any threshold."""
        return self.predictor.final.params

    def contributions(self, X: Any) -> pd.DataFrame:
        """How far each column moved each row's prediction from the training rows' mean.

        These are estimated Shapley values: of a quantity, of the positive class's probability, or
        with more classes of the predicted one's. A model with no probabilities has its scores
        explained.
        """
        typed = self.predictor.typed(X)
        return pd.DataFrame(self.predictor.contributions(typed)[0], typed.index, typed.columns)

    def reasons(self, X: Any, n: int = 3) -> pd.DataFrame:
        """Each row's `n` largest `contributions` in words, as ``reason_1`` and so on."""
        if n < 1:
            raise InputError(f"The number of reasons must be at least 1, not {n}.")
        return self.predictor.reasons(self.predictor.typed(X), n)

    def _prediction(self, X: Any) -> Prediction:
        return self.predictor.predict(self.predictor.typed(X))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_format": FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(state.pop("_format"), "This model")
        vars(self).update(state)


class _FrozenEstimator(ExportedModel, BaseEstimator):  # type: ignore[misc]
    """What scikit-learn asks of an estimator that is fitted once and for all."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Refuses: a silent no-op would let cross-validation score rows that it was trained on."""
        raise TypeError(
            "An exported model cannot be fitted again. Wrap it in sklearn.frozen.FrozenEstimator, "
            "or run `ensembench export` on the new rows."
        )

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class PlainClassifier(ExportedModel):
    """A classifier whose classes are in the table's order, the positive one last.

    It is no scikit-learn estimator, whose scorers would take the classes as sorted.
    """

    @property
    def classes_(self) -> Any:
        """The table's own labels, in the order of `predict_proba`'s columns."""
        return self.predictor.classes[self._order]

    def predict(self, X: Any) -> Any:
        """Each row's label, by the tuned threshold if there is one."""
        predictor = self.predictor
        return predictor.classes[predictor.final.labels(predictor.query(predictor.typed(X)))]

    @available_if(lambda self: self.predictor.final.has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Rows × classes, in the order of ``classes_``."""
        return self._prediction(X).probabilities[:, self._order]

    def score_samples(self, X: Any) -> Floats:
        """Higher means more likely positive; on the scale of ``best_params_["threshold"]``.

        With more than two classes it is rows × classes, in the order of ``classes_``.
        """
        scores = self._prediction(X).scores
        return scores if scores.ndim == 1 else scores[:, self._order]

    @property
    def _order(self) -> Integers:
        return np.arange(len(self.predictor.classes))


class ExportedClassifier(PlainClassifier, ClassifierMixin, _FrozenEstimator):  # type: ignore[misc]
    """A fitted scikit-learn classifier of raw rows, whose ``classes_`` are sorted."""

    @available_if(lambda self: not self.predictor.final.has_probabilities)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Floats:
        """The scores of a model that has no probabilities. Of two classes, higher is the second."""
        scores = self.score_samples(X)
        return -scores if scores.ndim == 1 and self._order[1] == 0 else scores

    @property
    def _order(self) -> Integers:
        return np.argsort(self.predictor.classes)


class ExportedRegressor(RegressorMixin, _FrozenEstimator):  # type: ignore[misc]
    """A fitted scikit-learn regressor of raw rows."""

    def predict(self, X: Any) -> Any:
        """Each row's quantity, in the target's own unit."""
        return self._prediction(X).labels

    def predict_interval(self, X: Any, coverage: float = COVERAGE) -> Floats:
        """Rows × 2: ends that hold the true value for this share of rows like the training ones."""
        predictor = self.predictor
        return predictor.final.interval(predictor.query(predictor.typed(X)), coverage)
