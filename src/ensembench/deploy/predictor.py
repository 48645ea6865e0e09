"""All that an exported model holds, and the way from raw rows to its predictions."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ensembench.analysis.linked_dates import LinkedDates
from ensembench.core.errors import InputError
from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats
from ensembench.deploy.drift import Profile
from ensembench.deploy.reasons import reasons
from ensembench.deploy.shapley import Explainer
from ensembench.evaluation.final import Final
from ensembench.evaluation.task import Tuned
from ensembench.models.fitted import Query, predict
from ensembench.models.preprocessing import Coding
from ensembench.tables.new_rows import apply_schema
from ensembench.tables.schema import Schema


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """A fitted model with the schema of its table. The command and Python both go through it."""

    final: Final
    coding: Coding
    schema: Schema
    # As the table spells them, in the order in which `final` numbers them. A quantity has none.
    labels: tuple[str, ...]
    # The same as values, which compare equal to the user's target column.
    classes: Any
    # 0 if the table had no header.
    header: int | None
    profile: Profile
    explainer: Explainer | None = None
    # The explainer takes rows `with_offsets`.
    links: LinkedDates = field(default_factory=LinkedDates)

    def __repr__(self) -> str:
        return f"<fitted on {len(self.coding.columns)} columns>"

    def typed(self, rows: Any) -> pd.DataFrame:
        """Raw rows, read as the training table was. Those of an array are in its order."""
        if isinstance(rows, np.ndarray | list) and np.ndim(rows) == 2:
            columns = self.coding.columns
            if (given := np.shape(rows)[1]) != len(columns):
                raise InputError(f"The rows have {given} columns, and the model {len(columns)}.")
            rows = pd.DataFrame(rows, columns=columns).infer_objects()
        return apply_schema(self.schema, pd.DataFrame(rows))

    def query(self, typed: pd.DataFrame) -> Query:
        return Query(self.coding.matrix(typed), typed.reset_index(drop=True))

    def predict(self, typed: pd.DataFrame) -> Prediction:
        return self.final.predict(self.query(typed))

    def with_offsets(self, typed: pd.DataFrame) -> pd.DataFrame:
        """Typed rows with each linked date as its days after its anchor."""
        if not self.links.anchors:
            return typed
        offsets, names = self.links.as_offsets(self.coding.matrix(typed)), self.coding.columns
        return typed.assign(**{names[each]: offsets[:, each] for each in self.links.anchors})

    def outputs(self, rows: pd.DataFrame) -> Floats:
        """What reasons explain: the quantity, the positive class's probability, or each class's.

        The rows are `with_offsets`.
        """
        typed = rows.copy() if self.links.anchors else rows
        for column, (anchor, usual) in self.links.anchors.items():
            start = rows.iloc[:, anchor].fillna(pd.Timestamp(usual, unit="D").round("ms"))
            end = start + pd.to_timedelta(rows.iloc[:, column], unit="D").dt.round("ms")
            typed[self.coding.columns[column]] = end.astype(start.dtype)
        final, query = self.final, self.query(typed)
        # A model is asked for no more than is needed, since each question costs a prediction.
        if not self.labels:
            return np.asarray(final.labels(query), dtype=np.float64)[:, None]
        if not isinstance(final, Tuned):
            proba = final.predict(query).probabilities
        elif final.rule.calibrator is not None:
            proba = final.rule(predict(final.fitted, query, ("scores", "proba"))).probabilities
        else:
            return final.fitted.confidence(query).reshape(len(typed), -1)
        return proba[:, 1:] if len(self.labels) == 2 else proba

    def contributions(self, typed: pd.DataFrame) -> tuple[Floats, list[str]]:
        """Rows × columns of Shapley values, and for each row what they are values of."""
        if self.explainer is None:
            raise InputError("This model was saved with no reasons. Export it again to get them.")
        if typed.empty:
            return np.empty(typed.shape), []
        values = self.explainer.values(self.with_offsets(typed), self.outputs)
        prefix = "p_" if self.final.has_probabilities else "the score of "
        if len(self.labels) <= 2:
            subject = prefix + self.labels[1] if self.labels else "the prediction"
            return values[:, :, 0], [subject] * len(typed)
        chosen = self.final.labels(self.query(typed))
        return values[np.arange(len(typed)), :, chosen], [prefix + self.labels[i] for i in chosen]

    def reasons(self, typed: pd.DataFrame, count: int) -> pd.DataFrame:
        names, shown = self.coding.columns, typed.copy()
        offsets = self.with_offsets(typed)
        for column, (anchor, _) in self.links.anchors.items():
            days, has_anchor = offsets.iloc[:, column].round(1), typed.iloc[:, anchor].notna()
            words = days.map("{:g} days after ".format) + names[anchor]
            shown[names[column]] = words.where(
                days.notna() & has_anchor, typed.iloc[:, column].astype(object)
            )
        return reasons(shown, self.schema, *self.contributions(typed), count)
