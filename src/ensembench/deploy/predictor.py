"""What `ensembench export` saves. Exported models name this module."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from ensembench.core.files import FORMAT, check_format
from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats
from ensembench.deploy.drift import Profile
from ensembench.evaluation.final import Final
from ensembench.models.fitted import Query
from ensembench.models.preprocessing import Coding
from ensembench.tables.conform import conform


class Predictor:
    """A tuned model that takes raw rows, and answers in the table's own labels.

    Attributes
    ----------
    classes_ : numpy.ndarray
        The columns of `predict_proba`. Of two, the negative class comes first, which may not be
        the sorted order that scikit-learn expects: see `to_sklearn`.
    feature_names_in_ : numpy.ndarray
    best_params_ : dict
    """

    def __init__(
        self,
        tuned: Final,
        coding: Coding,
        labels: tuple[str, ...],
        reading: dict[str, Any],
        profile: Profile,
    ) -> None:
        self._format = FORMAT
        self._tuned, self._coding, self._reading = tuned, coding, reading
        self._labels, self._profile = labels, profile
        self.classes_ = _as_pandas_reads(labels)
        self.feature_names_in_ = np.array(coding.columns, dtype=object)
        self.best_params_ = tuned.params

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(state.get("_format", 1), "This model")
        in_format_1 = {"_labels": tuple(map(str, state["classes_"])), "_profile": Profile({})}
        vars(self).update(in_format_1 | state)

    def predict(self, rows: Any) -> Any:
        """Each row's label, by the tuned threshold if there is one."""
        return self.classes_[self._tuned.labels(self._query(rows))]

    @available_if(lambda self: self._tuned.has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, rows: Any) -> Floats:
        """Rows × classes, in the order of ``classes_``."""
        return self._answer(rows).probabilities

    def score_samples(self, rows: Any) -> Floats:
        """Higher means more likely positive; on the scale of ``best_params_["threshold"]``."""
        return self._answer(rows).scores

    def to_sklearn(self) -> "SklearnPredictor":
        """This model as a fitted scikit-learn classifier, whose ``classes_`` are sorted."""
        return SklearnPredictor(self)

    def _answer(self, rows: Any) -> Prediction:
        return self._tuned.predict(self._query(rows))

    def _query(self, rows: Any) -> Query:
        columns = list(self._coding.columns)
        if isinstance(rows, np.ndarray):
            rows = pd.DataFrame(rows, columns=columns)
        options = {
            name: self._reading[name] for name in ("decimal", "missing") if name in self._reading
        }
        typed = conform(pd.DataFrame(rows), columns, self._coding.named_levels, **options)
        return self._typed_query(typed)

    def _typed_query(self, typed: pd.DataFrame) -> Query:
        return Query(self._coding.matrix(typed), typed.reset_index(drop=True))


class SklearnPredictor(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """An exported model for scorers, inspection and calibration. It is fitted once and for all."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor

    @property
    def classes_(self) -> Any:
        return self.predictor.classes_[self._order]

    @property
    def feature_names_in_(self) -> Any:
        return self.predictor.feature_names_in_

    @property
    def n_features_in_(self) -> int:
        return len(self.feature_names_in_)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Refuses: a silent no-op would let cross-validation score rows that it was trained on."""
        raise TypeError(
            "An exported model cannot be fitted again. Wrap it in sklearn.frozen.FrozenEstimator, "
            "or run `ensembench export` on the new rows."
        )

    def predict(self, X: Any) -> Any:
        return self.predictor.predict(X)

    @available_if(lambda self: hasattr(self.predictor, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self.predictor.predict_proba(X)[:, self._order]

    @available_if(lambda self: not hasattr(self.predictor, "predict_proba"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        scores = self.predictor.score_samples(X)
        if scores.ndim == 2:
            return scores[:, self._order]
        return scores if self._order[1] == 1 else -scores

    @property
    def _order(self) -> Any:
        return np.argsort(self.predictor.classes_)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _as_pandas_reads(labels: tuple[str, ...]) -> Any:
    """So that predictions compare equal to the target column of ``pandas.read_csv``."""
    if {label.lower() for label in labels} == {"true", "false"}:
        return np.array([label.lower() == "true" for label in labels])
    try:
        return pd.to_numeric(list(labels))
    except ValueError:
        return np.array(labels, dtype=object)
