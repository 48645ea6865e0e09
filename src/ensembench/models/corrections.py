"""The trials whose numbers a release got wrong. These alone have other keys than it gave them."""

from ensembench.core.types import Params
from ensembench.models.reference import ModelReference
from ensembench.models.stopping import own_settings
from ensembench.models.strategies import STRATEGIES

# ROC AUC stops these, and class weights do not move it.
_STOPPED_BY_RANKS = ("adaboost", "rusboost")
# The most rows on which a refit under `time` was the model that had been stopped.
_REFIT_WAS_RIGHT = {"catboost": 0, "hist_gradient_boosting": 10_000}


def trial_corrections(
    reference: ModelReference, params: Params, strategy: str, refit_rows: int = 0
) -> list[str]:
    """What a trial's key must add; mostly nothing. Under `time` it is refitted on `refit_rows`."""
    model = reference.load()
    if model.stopping is None:
        return []
    given = {model.aliases().get(name, name) for name, value in params.items() if value}
    weighted = STRATEGIES[strategy].changes_fit or given & set(model.stopping.class_weights)
    corrected = {
        "weighted stopping": weighted and reference.use not in _STOPPED_BY_RANKS,
        "own patience": own_settings(model, params),
        "refit": refit_rows > _REFIT_WAS_RIGHT.get(reference.use, refit_rows),
    }
    return [name for name, applies in corrected.items() if applies]
