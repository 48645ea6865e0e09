"""Seeded two-dimensional datasets, and Ripley's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.datasets import make_moons, make_swiss_roll
from sklearn.model_selection import train_test_split

from ensembench.core.errors import InputError, suggest
from ensembench.core.types import Floats, Integers
from ensembench.datasets.catalogue import load_bundled
from ensembench.tables.dataset import Dataset

FEWEST_POINTS = 4
MOST_POINTS = 1_000_000

# Draws this many noiseless points of this class.
Shape = Callable[[np.random.Generator, int, int], Floats]


def _polar(radius: Floats | float, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _circles(rng: np.random.Generator, count: int, label: int) -> Floats:
    return _polar(0.5 if label else 1.0, rng.uniform(0, 2 * np.pi, count))


def _moons(rng: np.random.Generator, count: int, label: int) -> Floats:
    arc = _polar(1.0, rng.uniform(0, np.pi, count))
    return np.array([1.0, 0.5]) - arc if label else arc


def _swiss_roll(rng: np.random.Generator, count: int, label: int) -> Floats:
    """A turn and a half in eight stretches of alternating class, so neighbouring layers differ."""
    stretch = 2 * rng.integers(4, size=count) + label
    angle = 1.5 * np.pi + 3 * np.pi * (stretch + rng.random(count)) / 8
    return _polar(angle / (4.5 * np.pi), angle)


def _spirals(rng: np.random.Generator, count: int, label: int) -> Floats:
    # The square root spreads the points evenly along the arm.
    radius = np.sqrt(rng.uniform(0.01, 1, count))
    return _polar(radius, 3 * np.pi * radius + np.pi * label)


def _region(class_at: Callable[[Floats, Floats], Floats]) -> Shape:
    """Uniform points on the part of the square [-1, 1]² that belongs to the class."""

    def draw(rng: np.random.Generator, count: int, label: int) -> Floats:
        kept = np.empty((0, 2))
        while len(kept) < count:
            points = rng.uniform(-1, 1, (3 * count, 2))
            kept = np.vstack([kept, points[class_at(points[:, 0], points[:, 1]) == label]])
        return kept[:count]

    return draw


def _squares(x1: Floats, x2: Floats) -> Floats:
    return np.asarray((np.floor(2 * x1) + np.floor(2 * x2)) % 2)


def _winding_bands(x1: Floats, x2: Floats) -> Floats:
    wave = np.sin(5 * x1 + 2 * np.sin(4 * x2)) + np.cos(6 * x2 * x1 + 3 * x2)
    return np.where(wave > 0.15, 1.0, 0.0)


def _make_moons(sizes: tuple[int, int], noise: float, seed: int) -> tuple[Floats, Integers]:
    points, y = make_moons(sizes, noise=noise, random_state=seed)
    return points, y


def _make_swiss_roll(sizes: tuple[int, int], noise: float, seed: int) -> tuple[Floats, Integers]:
    """The two coordinates that show the spiral. It has no classes, so eight stretches alternate."""
    points, along = make_swiss_roll(sum(sizes), noise=noise, random_state=seed)
    lengths = [(sizes[label] + turn) // 4 for turn in range(4) for label in (0, 1)]
    return points[:, [0, 2]], np.repeat([0, 1] * 4, lengths)[along.argsort().argsort()]


@dataclass(frozen=True)
class _FromScikitLearn:
    """Draws both classes in one call, noise included, so that the points are scikit-learn's own."""

    draw: Callable[[tuple[int, int], float, int], tuple[Floats, Integers]]


@dataclass(frozen=True)
class Generator:
    shape: Shape | _FromScikitLearn
    n: int
    noise: float
    caveats: tuple[str, ...] = ()


GENERATORS = {
    "circles": Generator(_circles, 400, 0.1),
    "moons": Generator(_moons, 400, 0.2),
    "swiss_roll": Generator(_swiss_roll, 400, 0.04),
    "checkerboard": Generator(_region(_squares), 400, 0.0),
    "spirals": Generator(_spirals, 400, 0.05),
    "very_nonlinear": Generator(
        _region(_winding_bands),
        863,
        0.0,
        ("A generated stand-in: the EPFL practical's own very non-linear set is not available.",),
    ),
    "make_moons": Generator(_FromScikitLearn(_make_moons), 400, 0.2),
    "make_swiss_roll": Generator(_FromScikitLearn(_make_swiss_roll), 400, 0.5),
}


def generate(
    kind: str,
    n: int | None = None,
    noise: float | None = None,
    overlap: float = 0.0,
    label_noise: float = 0.0,
    minority: float = 0.5,
    seed: int = 0,
) -> Dataset:
    """`n` points in random order.

    `noise` is the standard deviation of Gaussian jitter. `minority` is the share of class 1.
    `overlap` is the share of each class drawn from the two shapes alike: at 1 the classes are
    indistinguishable, and their sizes never change. `label_noise` is the share of labels
    flipped at the end.
    """
    if kind not in GENERATORS:
        raise InputError(f"There is no generator {kind!r}. {suggest(kind, GENERATORS)}")
    generator = GENERATORS[kind]
    n = generator.n if n is None else n
    noise = generator.noise if noise is None else noise
    _check_range("n", n, FEWEST_POINTS, MOST_POINTS)
    _check_range("noise", noise, 0, 100)
    _check_range("overlap", overlap, 0, 1)
    _check_range("label_noise", label_noise, 0, 0.5)
    _check_range("minority", minority, 0, 0.5)
    _check_range("seed", seed, 0, 2**32 - 1)

    # A stream for each step, so that a sweep over one parameter leaves the other steps alone.
    ordering, mixing, jitter, flipping, *drawing = np.random.default_rng(seed).spawn(6)
    y = (ordering.permutation(n) < round(minority * n)).astype(np.int64)
    shape_of = np.where(mixing.random(n) < overlap / 2, 1 - y, y)
    if isinstance(generator.shape, _FromScikitLearn):
        ones = int(shape_of.sum())
        points, drawn_from = generator.shape.draw((n - ones, ones), noise, seed)
        # The points keep their order, and the labels move to points of their shape.
        y[drawn_from.argsort(kind="stable")] = y[shape_of.argsort(kind="stable")]
        credit = f"Generated by scikit-learn's {kind}."
    else:
        first, second = (generator.shape(drawing[label], n, label) for label in (0, 1))
        points = np.where(shape_of[:, None] == 1, second, first)
        points += noise * jitter.normal(size=(n, 2))
        credit = "Generated by ensembench."
    y = np.where(flipping.permutation(n) < round(label_noise * n), 1 - y, y)
    if y.min() == y.max():
        raise InputError(f"{kind} with n={n} and minority={minority} has one class only.")
    X = pd.DataFrame(points, columns=["x1", "x2"])
    return Dataset(kind, X, y, credit=credit, caveats=generator.caveats)


def ripley(part: Literal["train", "test"], n: int | None = None, seed: int = 0) -> Dataset:
    """Ripley's 250 training or 1,000 test points, or a stratified subset of `n` of them."""
    if part not in ("train", "test"):
        raise InputError(f"Ripley's data has the parts 'train' and 'test', not {part!r}.")
    whole = replace(load_bundled(f"ripley-{part}"), name="ripley")
    size = len(whole.y)
    if n is None or n == size:
        return whole
    _check_range("n", n, FEWEST_POINTS, size)
    if n == size - 1:
        # A stratified split needs a row of each class on both sides.
        rows = np.random.default_rng(seed).permutation(size)[:n]
    else:
        rows, _ = train_test_split(
            np.arange(size), train_size=n, stratify=whole.y, random_state=seed
        )
    rows = np.sort(rows)
    return replace(whole, X=whole.X.iloc[rows].reset_index(drop=True), y=whole.y[rows], rows=rows)


def _check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be between {low:,} and {high:,}, not {value}.")
