"""A picklable name for a model, which any process can turn into the model itself."""

from dataclasses import dataclass
from pathlib import Path

from ensembench.core.errors import InputError, suggest
from ensembench.core.palette import BLACK
from ensembench.core.task_type import TaskName
from ensembench.models.catalogue import CATALOGUES, why_not_for_task
from ensembench.models.model import Complexity, Model
from ensembench.models.user_code import UserCode

# The label of what `ensemble: greedy` adds. It is made from the other models' predictions.
ENSEMBLE = "ensemble"
_ENSEMBLE = Model(
    "Greedy ensemble", ENSEMBLE, dict, look=(BLACK, "*"), complexity=Complexity("members", len)
)


@dataclass(frozen=True)
class ModelReference:
    """A config's `use`, resolved: a catalogue model for one task, or a user's code."""

    use: str
    code: UserCode | None = None
    # Whether a user's model takes the raw DataFrame.
    frame: bool = False
    task: TaskName = "classification"

    @classmethod
    def find(
        cls, use: str, base: Path, frame: bool = False, task: TaskName = "classification"
    ) -> "ModelReference":
        if ":" in use:
            return cls(use, UserCode.find(use, base), frame, task)
        if reason := why_not_for_task(use, task):
            raise InputError(f"{use} is not applicable, as {reason}.")
        if use not in CATALOGUES[task]:
            raise InputError(
                f"unknown model {use!r}. {suggest(use, CATALOGUES[task])} "
                "For a label or a class of your own, add `use: NAME` or `use: file.py:Class`."
            )
        return cls(use, task=task)

    def load(self) -> Model:
        if self.code is None:
            return _ENSEMBLE if self.use == ENSEMBLE else CATALOGUES[self.task][self.use]
        return Model(
            self.code.attribute,
            "custom",
            self.code.load(),
            input="frame" if self.frame else "encoded",
            libraries=("imbalanced-learn", "xgboost", "lightgbm", "numba", "catboost"),
            cost=50,
            custom=True,
            task=self.task,
        )

    def warm_up(self) -> None:
        self.load().warm_up()

    def revision(self) -> int | str:
        """Changes when our code for the model, or the user's, does."""
        return self.load().revision() if self.code is None else self.code.fingerprint()

    def identity(self) -> object:
        """All that decides this model's results, its parameters apart."""
        # Whole numbers may be read as classes or as quantities, and the table's checksum is alike.
        return self._identity() if self.task == "classification" else [self._identity(), self.task]

    def _identity(self) -> object:
        if self.code is not None:
            return [self.code.fingerprint(), "frame"] if self.frame else self.code.fingerprint()
        model = self.load()
        parts = [model, *(voter.model for voter in model.voters)]
        return [self.use, model.revision(), [part.defaults for part in parts]]
