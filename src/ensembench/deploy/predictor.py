"""All that an exported model holds, and the way from raw rows to its predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ensembench.core.prediction import Prediction
from ensembench.deploy.drift import Profile
from ensembench.evaluation.final import Final
from ensembench.models.fitted import Query
from ensembench.models.preprocessing import Coding
from ensembench.tables.conform import conform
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

    def __repr__(self) -> str:
        return f"<fitted on {len(self.coding.columns)} columns>"

    def typed(self, rows: Any) -> pd.DataFrame:
        """Raw rows, read as the training table was."""
        columns = list(self.coding.columns)
        if isinstance(rows, np.ndarray):
            rows = pd.DataFrame(rows, columns=columns)
        decimal = next((each.decimal for each in self.schema.features if each.decimal), None)
        options = {"decimal": decimal, "missing": self.schema.missing}
        return conform(pd.DataFrame(rows), columns, self.coding.named_levels, **options)

    def query(self, typed: pd.DataFrame) -> Query:
        return Query(self.coding.matrix(typed), typed.reset_index(drop=True))

    def predict(self, typed: pd.DataFrame) -> Prediction:
        return self.final.predict(self.query(typed))
