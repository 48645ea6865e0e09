"""imbalanced-learn's samplers, with a defined outcome wherever they would raise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE, RandomOverSampler
from imblearn.under_sampling import EditedNearestNeighbours, RandomUnderSampler

from ensembench.core.types import Floats, Integers, Targets
from ensembench.models.notes import note

SYNTHETIC = -1


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """Preprocessed training rows. Their classes are numbered from 0, and each one occurs."""

    X: Floats
    y: Targets
    indicator_blocks: list[slice]
    seed: int
    # Once resampled: the training row that each one is or copies, or SYNTHETIC.
    sources: Integers | None = None

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.y, minlength=2)

    @property
    def minority(self) -> int:
        return int(self.sizes.min())

    @property
    def majority(self) -> int:
        return int(self.sizes.max())

    def through(self, sampler: Any) -> "TrainingRows":
        X, y = sampler.fit_resample(self.X, self.y)
        sources = np.arange(len(self.y)) if self.sources is None else self.sources
        if hasattr(sampler, "sample_indices_"):
            sources = sources[sampler.sample_indices_]
        else:
            sources = np.append(sources, np.full(len(y) - len(self.y), SYNTHETIC))
        return replace(self, X=X, y=y, sources=sources)


def oversample(rows: TrainingRows, ratio: float) -> TrainingRows:
    if _meets(rows, ratio):
        return rows
    return rows.through(RandomOverSampler(**_common(rows, ratio)))


def undersample(rows: TrainingRows, ratio: float) -> TrainingRows:
    if _meets(rows, ratio):
        return rows
    return rows.through(RandomUnderSampler(**_common(rows, ratio, grow=False)))


def smote(rows: TrainingRows, ratio: float, k_neighbors: int) -> TrainingRows:
    return _interpolate(rows, ratio, SMOTE, "k_neighbors", k_neighbors)


def borderline_smote(
    rows: TrainingRows, ratio: float, k_neighbors: int, m_neighbors: int
) -> TrainingRows:
    m_neighbors = _lowered("m_neighbors", m_neighbors, len(rows.y) - 1, "rows")
    return _interpolate(
        rows, ratio, BorderlineSMOTE, "k_neighbors", k_neighbors, m_neighbors=m_neighbors
    )


def adasyn(rows: TrainingRows, ratio: float, k_neighbors: int) -> TrainingRows:
    if len(rows.sizes) == 2 or _meets(rows, ratio):
        return _adasyn(rows, ratio, k_neighbors)
    # Class by class, since one with nothing to generate would stop them all.
    for label in _targets(rows, ratio, grow=True):
        rows = _adasyn(rows, ratio, k_neighbors, sampling_strategy={label: _goal(rows, ratio)})
    return rows


def _adasyn(rows: TrainingRows, ratio: float, k_neighbors: int, **more: Any) -> TrainingRows:
    try:
        return _interpolate(rows, ratio, ADASYN, "n_neighbors", k_neighbors, **more)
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


def smote_enn(
    rows: TrainingRows, ratio: float, k_neighbors: int, enn_neighbors: int
) -> TrainingRows:
    grown = smote(rows, ratio, k_neighbors)
    enn_neighbors = _lowered("enn_neighbors", enn_neighbors, len(grown.y) - 1, "rows")
    cleaned = grown.through(
        EditedNearestNeighbours(sampling_strategy="all", n_neighbors=enn_neighbors)
    )
    if np.count_nonzero(cleaned.sizes) < len(rows.sizes):
        note("ENN would have removed a whole class, so SMOTE alone was applied")
        return grown
    return cleaned


def _interpolate(
    rows: TrainingRows, ratio: float, sampler: Any, k_name: str, k_neighbors: int, **more: Any
) -> TrainingRows:
    if _meets(rows, ratio):
        return rows
    if rows.minority == 1:
        note("one minority row leaves nothing to interpolate, so it was copied instead")
        if len(rows.sizes) == 2:
            return oversample(rows, ratio)
        alone = {int(label): _goal(rows, ratio) for label in np.flatnonzero(rows.sizes == 1)}
        rows = rows.through(RandomOverSampler(sampling_strategy=alone, random_state=rows.seed))
        if not _targets(rows, ratio, grow=True):
            return rows
    more[k_name] = _lowered("k_neighbors", k_neighbors, rows.minority - 1, "minority rows")
    grown = rows.through(sampler(**_common(rows, ratio) | more))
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


def _meets(rows: TrainingRows, ratio: float) -> bool:
    met = int(rows.majority * ratio - rows.minority) < 1
    if met:
        note(f"the classes already meet the ratio {ratio:g}, so none was grown or shrunk")
    return met


def _lowered(name: str, wanted: int, most: int, what: str) -> int:
    if wanted > most:
        note(f"{name} lowered from {wanted} to {most}: a training fold has {most + 1} {what}")
    return min(wanted, most)


def _common(rows: TrainingRows, ratio: float, grow: bool = True) -> dict[str, Any]:
    binary = "auto" if ratio == 1 else ratio
    sizes = binary if len(rows.sizes) == 2 else _targets(rows, ratio, grow)
    return {"sampling_strategy": sizes, "random_state": rows.seed}


def _targets(rows: TrainingRows, ratio: float, grow: bool) -> dict[int, int]:
    """The new size of each class that must change for the smallest to be `ratio` of the largest."""
    goal = _goal(rows, ratio) if grow else int(rows.minority / ratio)
    changes = rows.sizes < goal if grow else rows.sizes > goal
    return {int(label): goal for label in np.flatnonzero(changes)}


def _goal(rows: TrainingRows, ratio: float) -> int:
    return int(rows.majority * ratio)
