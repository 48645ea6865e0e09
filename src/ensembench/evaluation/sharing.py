"""Fitting a whole grid on one training set, reading short ensembles from the longest."""

import json
from collections.abc import Iterator
from dataclasses import replace

from ensembench.core.types import Params
from ensembench.models.fitted import Fitted, FittedModel
from ensembench.models.model import Model
from ensembench.models.one_vs_rest import shorten
from ensembench.models.trainer import Trainer

SIZE = "n_estimators"


def families(model: Model, candidates: list[Params]) -> list[list[int]]:
    """The candidates' positions, grouped where one fit serves them all, the longest first."""
    grouped: dict[object, list[int]] = {}
    for position, params in enumerate(candidates):
        size = params.get(SIZE)
        shares = model.first_members is not None and type(size) is int and size >= 1
        rest = json.dumps({name: value for name, value in params.items() if name != SIZE})
        grouped.setdefault(rest if shares else position, []).append(position)
    return [
        sorted(family, key=lambda position: candidates[position].get(SIZE, 0), reverse=True)
        for family in grouped.values()
    ]


def fit_candidates(
    trainer: Trainer, model: Model, candidates: list[Params]
) -> Iterator[tuple[int, Fitted | Exception]]:
    """Yield each candidate's position with its fit, or with what went wrong."""
    for family in families(model, candidates):
        longest: Fitted | None = None
        for position in family:
            params = candidates[position]
            try:
                fitted = _shortened(model, longest, params) or trainer.fit(model, params)
            except Exception as error:
                yield position, error
            else:
                longest = longest or fitted
                yield position, fitted


def _shortened(model: Model, longest: Fitted | None, params: Params) -> Fitted | None:
    if not isinstance(longest, FittedModel) or longest.fell_back:
        return None
    shorter = shorten(model, longest.estimator, params[SIZE])
    return None if shorter is None else replace(longest, estimator=shorter)
