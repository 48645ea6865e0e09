"""imbalanced-learn's samplers, with a defined outcome wherever they would raise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE, RandomOverSampler
from imblearn.under_sampling import EditedNearestNeighbours, RandomUnderSampler

from ensembench.core.types import Floats, Integers
from ensembench.models.notes import note


@dataclass(frozen=True, eq=False)
class Rows:
    """Preprocessed training rows."""

    X: Floats
    y: Integers
    indicator_blocks: list[slice]
    seed: int

    @property
    def minority(self) -> int:
        return int(np.bincount(self.y, minlength=2).min())

    @property
    def majority(self) -> int:
        return len(self.y) - self.minority

    def through(self, sampler: Any) -> "Rows":
        X, y = sampler.fit_resample(self.X, self.y)
        return replace(self, X=X, y=y)


def oversample(rows: Rows, ratio: float) -> Rows:
    if _meets(rows, ratio):
        return rows
    return rows.through(RandomOverSampler(**_common(rows, ratio)))


def undersample(rows: Rows, ratio: float) -> Rows:
    if _meets(rows, ratio):
        return rows
    return rows.through(RandomUnderSampler(**_common(rows, ratio)))


def smote(rows: Rows, ratio: float, k_neighbors: int) -> Rows:
    return _interpolate(rows, ratio, SMOTE, "k_neighbors", k_neighbors)


def borderline_smote(rows: Rows, ratio: float, k_neighbors: int, m_neighbors: int) -> Rows:
    m_neighbors = _lowered("m_neighbors", m_neighbors, len(rows.y) - 1, "rows")
    return _interpolate(
        rows, ratio, BorderlineSMOTE, "k_neighbors", k_neighbors, m_neighbors=m_neighbors
    )


def adasyn(rows: Rows, ratio: float, k_neighbors: int) -> Rows:
    try:
        return _interpolate(rows, ratio, ADASYN, "n_neighbors", k_neighbors)
    except RuntimeError as error:
        if "belong to the majority" not in str(error):
            raise
        reason = "the classes are well separated"
    except ValueError as error:
        if "No samples will be generated" not in str(error):
            raise
        reason = "the classes are nearly balanced"
    note(f"ADASYN had nothing to generate ({reason}), so the rows were left as they are")
    return rows


def smote_enn(rows: Rows, ratio: float, k_neighbors: int, enn_neighbors: int) -> Rows:
    grown = smote(rows, ratio, k_neighbors)
    enn_neighbors = _lowered("enn_neighbors", enn_neighbors, len(grown.y) - 1, "rows")
    cleaned = grown.through(
        EditedNearestNeighbours(sampling_strategy="all", n_neighbors=enn_neighbors)
    )
    if cleaned.minority == 0:
        note("ENN would have removed a whole class, so SMOTE alone was applied")
        return grown
    return cleaned


def _interpolate(
    rows: Rows, ratio: float, sampler: Any, k_name: str, k_neighbors: int, **more: int
) -> Rows:
    if _meets(rows, ratio):
        return rows
    if rows.minority == 1:
        note("one minority row leaves nothing to interpolate, so it was copied instead")
        return oversample(rows, ratio)
    more[k_name] = _lowered("k_neighbors", k_neighbors, rows.minority - 1, "minority rows")
    grown = rows.through(sampler(**_common(rows, ratio), **more))
    if len(grown.y) == len(rows.y):
        note("no minority row is borderline, so the rows were left as they are")
    elif rows.indicator_blocks:
        _make_categories_whole(grown.X[len(rows.y) :], rows.indicator_blocks)
        note("each synthetic row takes its categories from the nearer of its two parents")
    return grown


def _make_categories_whole(synthetic: Floats, blocks: list[slice]) -> None:
    for block in blocks:
        mixed = synthetic[:, block]
        # An indicator is 1, unless each row was scaled to unit length.
        height = mixed.sum(axis=1)
        height[np.isclose(height, 1.0, rtol=1e-12, atol=0.0)] = 1.0
        nearer = mixed.argmax(axis=1)
        mixed[:] = 0.0
        mixed[np.arange(len(mixed)), nearer] = height


def _meets(rows: Rows, ratio: float) -> bool:
    met = int(rows.majority * ratio - rows.minority) < 1
    if met:
        note(f"the classes already meet the ratio {ratio:g}, so none was grown or shrunk")
    return met


def _lowered(name: str, wanted: int, most: int, what: str) -> int:
    if wanted > most:
        note(f"{name} lowered from {wanted} to {most}: a training fold has {most + 1} {what}")
    return min(wanted, most)


def _common(rows: Rows, ratio: float) -> dict[str, Any]:
    return {"sampling_strategy": "auto" if ratio == 1 else ratio, "random_state": rows.seed}
