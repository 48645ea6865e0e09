"""A picklable name for a model, which any process can turn into the model itself."""

from dataclasses import dataclass
from pathlib import Path

from ensembench.core.errors import InputError, suggest
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.model import Model
from ensembench.models.user_code import UserCode


@dataclass(frozen=True)
class ModelReference:
    use: str
    code: UserCode | None = None

    @classmethod
    def find(cls, use: str, base: Path) -> "ModelReference":
        if ":" in use:
            return cls(use, UserCode.find(use, base))
        if use not in CATALOGUE:
            raise InputError(
                f"unknown model {use!r}. {suggest(use, CATALOGUE)} "
                "For a label or a class of your own, add `use: NAME` or `use: file.py:Class`."
            )
        return cls(use)

    def load(self) -> Model:
        if self.code is None:
            return CATALOGUE[self.use]
        return Model(self.code.attribute, "custom", self.code.load(), cost=50, custom=True)

    def warm_up(self) -> None:
        self.load().warm_up()

    def revision(self) -> int | str:
        """Changes when our code for the model, or the user's, does."""
        return self.load().revision() if self.code is None else self.code.fingerprint()

    def identity(self) -> object:
        """All that decides this model's results, its parameters apart."""
        if self.code is not None:
            return self.code.fingerprint()
        model = self.load()
        parts = [model, *(voter.model for voter in model.voters)]
        return [self.use, model.revision(), [part.defaults for part in parts]]
