"""What the page may ask, and the limits that hold whatever it sends."""

from typing import Annotated, Literal, Self

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, model_validator

from ensembench.core.errors import suggest
from ensembench.core.types import Params
from ensembench.playground.offers import OFFERS
from ensembench.playground.rounds import STEPPED

# The sheet runs from −EXTENT to EXTENT on both axes, which is about what standardised data fill.
EXTENT = 3
MOST_POINTS = 2000
MOST_BYTES = 200_000
MOST_FILE_BYTES = 1_000_000

Coordinate = Annotated[float, Field(ge=-EXTENT, le=EXTENT)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True)


class Question(_Strict):
    # A newer question from the same panel replaces this one.
    panel: Annotated[str, Field(max_length=64)]
    model: Annotated[str, Field(max_length=64)]
    params: dict[str, float]
    points: Annotated[
        tuple[tuple[Coordinate, Coordinate, Literal[0, 1]], ...], Field(max_length=MOST_POINTS)
    ]
    round: Annotated[int, Field(ge=1)] | None = None
    folds: Literal[5, 10] = 5

    @model_validator(mode="after")
    def _stays_within_the_offer(self) -> Self:
        if self.model not in OFFERS:
            raise ValueError(f"there is no model {self.model!r}. {suggest(self.model, OFFERS)}")
        sliders = {slider.name: slider for slider in OFFERS[self.model].sliders}
        for name, value in self.params.items():
            if (slider := sliders.get(name)) is None:
                raise ValueError(f"{self.model} has no slider {name!r}. {suggest(name, sliders)}")
            if not slider.low <= value <= slider.high or (slider.whole and value % 1):
                kind = "whole number" if slider.whole else "number"
                raise ValueError(f"{name} is a {kind} from {slider.low:g} to {slider.high:g}.")
        if self.round is not None and self.model not in STEPPED:
            raise ValueError(f"{self.model} has no rounds to step through.")
        return self

    @property
    def settings(self) -> Params:
        """All the model's parameters, as a config would give them."""
        offer = OFFERS[self.model]
        return offer.fixed | {
            slider.name: (int if slider.whole else float)(
                self.params.get(slider.name, slider.start)
            )
            for slider in offer.sliders
        }

    @property
    def rarer_class_size(self) -> int:
        positives = sum(label for _, _, label in self.points)
        return min(positives, len(self.points) - positives)


class SavedFile(_Strict):
    content: Base64Bytes


class Preset(_Strict):
    name: Annotated[str, Field(max_length=64)]
    n: Annotated[int, Field(ge=20, le=MOST_POINTS)] = 300
    overlap: float = 0.0
    label_noise: float = 0.0
    minority: float = 0.5
    seed: int = 0
