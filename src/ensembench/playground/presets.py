"""The project's 2D datasets, moved onto the sheet."""

import numpy as np

from ensembench.datasets.generators import generate, ripley
from ensembench.playground.questions import EXTENT, Preset

TITLES = {
    "moons": "Moons",
    "circles": "Circles",
    "checkerboard": "Checkerboard",
    "spirals": "Spirals",
    "swiss_roll": "Swiss roll",
    "very_nonlinear": "Winding bands",
    "ripley": "Ripley",
}


def preset_points(preset: Preset) -> list[tuple[float, float, int]]:
    """Centred, and stretched alike on both axes. Ripley's 250 points take no options."""
    options = preset.model_dump(exclude={"name"})
    dataset = ripley("train") if preset.name == "ripley" else generate(preset.name, **options)
    X = dataset.X.to_numpy(dtype=float)
    X = X - (X.min(axis=0) + X.max(axis=0)) / 2
    X = np.round(X * 0.9 * EXTENT / np.abs(X).max(), 4)
    return [(x1, x2, label) for (x1, x2), label in zip(X.tolist(), dataset.y.tolist(), strict=True)]
