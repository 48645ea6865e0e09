"""A small booster, whose held-out errors show what a way of splitting the rows is worth."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ensembench.core.types import Floats, Integers
from ensembench.tables.checks.columns import CodedColumn
from ensembench.tables.dataset import Dataset

PROBE_ROWS = 3000
Split = tuple[Integers, Integers]

_FOLDS = 3
_ROUNDS = 40
_BALANCED_FROM = 0.3
_SETTINGS = {
    "num_leaves": 15,
    "cat_smooth": 1,
    "max_bin": 63,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "seed": 0,
    "verbose": -1,
}


@dataclass(frozen=True, eq=False)
class Probe:
    """The booster on a sample of a dataset's rows. Splits count positions in that sample."""

    dataset: Dataset
    rows: Integers
    # The fewest rows in a leaf. With few, the booster memorises as a forest does.
    leaf: int

    @property
    def truth(self) -> Floats:
        return target_matrix(self.dataset, self.rows)

    def predict(self, columns: Sequence[CodedColumn], splits: Sequence[Split]) -> Floats:
        """Held-out predictions in the shape of `truth`, and NaN for rows that no split tests."""
        # Most tables need no booster, and the import takes longer than their checks.
        import lightgbm

        X, categorical = _features(columns, self.rows)
        truth, classes = self.truth, len(self.dataset.labels)
        y = self.dataset.y[self.rows] if classes else truth[:, 0]
        objective = {0: {"objective": "l2"}, 2: {"objective": "binary"}}.get(
            classes, {"objective": "multiclass", "num_class": classes}
        )
        sizes = {"min_data_in_leaf": self.leaf, "min_data_per_group": self.leaf}
        predicted = np.full(truth.shape, np.nan)
        for train, test in splits:
            known = lightgbm.Dataset(X[train], y[train], categorical_feature=categorical)
            booster = lightgbm.train(_SETTINGS | objective | sizes, known, _ROUNDS)
            answer = np.reshape(booster.predict(X[test], num_threads=1), (len(test), -1))
            predicted[test] = np.hstack([1 - answer, answer]) if classes == 2 else answer
        return predicted

    def errors(self, predicted: Floats) -> Floats:
        """Each row's squared error, as a share of the target's variance."""
        truth = self.truth
        return np.asarray(((truth - predicted) ** 2).sum(axis=1) / (truth.var(axis=0).sum() or 1))

    def score(self, predicted: Floats) -> str:
        """The score of the rows that have a prediction, in words."""
        from sklearn.metrics import r2_score, roc_auc_score

        tested = ~np.isnan(predicted[:, 0])
        truth, predicted = self.truth[tested], predicted[tested]
        if not self.dataset.labels:
            return f"R² {r2_score(truth, predicted):.2f}"
        if truth.shape[1] == 2 and 0 < truth.mean(axis=0).min() < _BALANCED_FROM:
            return f"ROC AUC {100 * roc_auc_score(truth[:, 1], predicted[:, 1]):.0f} %"
        return f"accuracy {100 * np.mean(truth.argmax(axis=1) == predicted.argmax(axis=1)):.0f} %"


def target_matrix(dataset: Dataset, rows: Integers) -> Floats:
    """An indicator for each class, or the standardised quantity as one column."""
    y = dataset.y[rows]
    if dataset.labels:
        return np.asarray(y[:, None] == np.arange(len(dataset.labels)), dtype=np.float64)
    return np.asarray((y - y.mean()) / (y.std() or 1), dtype=np.float64)[:, None]


def random_splits(groups: Integers) -> list[Split]:
    """Three folds of whole groups, or fewer if there are only two groups."""
    distinct, group = np.unique(groups, return_inverse=True)
    fold = np.random.default_rng(0).permutation(len(distinct))[group] % _FOLDS
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]


def _features(columns: Sequence[CodedColumn], rows: Integers) -> tuple[Floats, list[int]]:
    """The matrix, and which of its columns are categories. Free text is not read."""
    values, categorical, dates = [np.zeros(len(rows))], [], []
    for column in columns:
        if column.numbers is not None:
            values.append(column.values(rows))
        elif column.role != "text":
            categorical.append(len(values))
            values.append(np.unique(column.codes[rows], return_inverse=True)[1].astype(np.float64))
        if column.role == "date":
            dates.append(values[-1])
    weekdays = [days // 1 % 7 for days in dates]
    differences = [second - first for first, second in pairwise(dates)]
    return np.column_stack([*values, *weekdays, *differences]), categorical
