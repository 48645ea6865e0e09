"""Final models that average others: a trial's fold models, or the members of an ensemble."""

from dataclasses import dataclass

from ensembench.analysis.ensembles import mixture
from ensembench.analysis.intervals import COVERAGE
from ensembench.core.prediction import Prediction
from ensembench.core.task_type import task_type_of
from ensembench.core.types import Floats, Params, Targets
from ensembench.evaluation.postprocessing import Postprocessor
from ensembench.evaluation.task import Tuned
from ensembench.models.fitted import Fitted, Query, predict_mean


@dataclass(frozen=True, eq=False)
class FoldMean:
    members: tuple[Fitted, ...]

    def predict(self, query: Query) -> Prediction:
        return predict_mean(self.members, query)


@dataclass(frozen=True, eq=False)
class Mixture:
    # Each with what gives it probabilities, and its weight.
    members: tuple[tuple[Tuned | FoldMean, Postprocessor, float], ...]

    def predict(self, query: Query) -> Prediction:
        predictions = [calibrate(model.predict(query)) for model, calibrate, _ in self.members]
        task_type = task_type_of(predictions[0].n_classes)
        weights = dict(enumerate(weight for *_, weight in self.members))
        return mixture(list(map(task_type.mixable, predictions)), weights, task_type)


@dataclass(frozen=True, eq=False)
class Averaged:
    """A mean of models with its postprocessor. It has the methods of `Tuned`."""

    model: FoldMean | Mixture
    rule: Postprocessor
    params: Params
    notes: list[str]
    has_probabilities: bool = True

    def predict(self, query: Query) -> Prediction:
        return self.rule(self.model.predict(query))

    def labels(self, query: Query) -> Targets:
        return self.predict(query).labels

    def interval(self, query: Query, coverage: float = COVERAGE) -> Floats:
        return self.rule.interval(query.X, self.labels(query), coverage)
