from pathlib import Path

import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError
from sklearn.datasets import make_moons, make_swiss_roll
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from ensembench.core.errors import InputError
from ensembench.datasets.generators import GENERATORS, generate, ripley
from ensembench.datasets.sources import Source, load_source

SOURCES = TypeAdapter(list[Source])


def accuracy(dataset, model=None):
    model = KNeighborsClassifier() if model is None else model
    return cross_val_score(model, dataset.X.to_numpy(), dataset.y, cv=3).mean()


@pytest.mark.parametrize("kind", GENERATORS)
def test_seeded_learnable_and_not_linear(kind):
    dataset = generate(kind)
    assert dataset.X.shape == (863 if kind == "very_nonlinear" else 400, 2)
    assert dataset.X.equals(generate(kind).X)
    assert not dataset.X.equals(generate(kind, seed=1).X)
    assert accuracy(dataset) > max(0.8, accuracy(dataset, LogisticRegression()))


@pytest.mark.parametrize("kind", GENERATORS)
def test_full_overlap_leaves_nothing_to_learn(kind):
    assert accuracy(generate(kind, n=2000, overlap=1)) == pytest.approx(0.5, abs=0.05)


def test_each_parameter_does_what_it_says():
    clean = generate("circles", n=1000, noise=0)
    np.testing.assert_allclose(np.hypot(clean.X.x1, clean.X.x2), np.where(clean.y, 0.5, 1))
    jitter = generate("circles", n=1000, noise=0.3).X - clean.X
    assert jitter.to_numpy().std() == pytest.approx(0.3, rel=0.05)
    flipped = generate("circles", n=1000, noise=0, label_noise=0.1)
    assert flipped.X.equals(clean.X)
    assert (flipped.y != clean.y).sum() == 100
    assert generate("checkerboard", minority=0.05, overlap=0.4).y.sum() == 20


def test_scikit_learns_shapes_are_its_own_points():
    X, y = make_moons(200, noise=0.1, random_state=7)
    moons = generate("make_moons", n=200, noise=0.1, seed=7)
    np.testing.assert_array_equal(moons.X, X)
    np.testing.assert_array_equal(moons.y, y)
    X, along = make_swiss_roll(200, noise=0.3, random_state=7)
    roll = generate("make_swiss_roll", n=200, noise=0.3, seed=7)
    np.testing.assert_array_equal(roll.X, X[:, [0, 2]])
    np.testing.assert_array_equal(roll.y[along.argsort()], np.arange(200) // 25 % 2)
    for kind in ("make_moons", "make_swiss_roll"):
        assert generate(kind, n=203, minority=0.1, overlap=0.3).y.sum() == 20


@pytest.mark.parametrize(
    "options", [{"n": 1}, {"noise": -1}, {"noise": float("nan")}, {"overlap": 2}, {"minority": 0}]
)
def test_bad_parameters(options):
    with pytest.raises(InputError, match=next(iter(options))):
        generate("moons", **options)


def test_ripley():
    train, test = ripley("train"), ripley("test")
    assert (len(train.y), len(test.y)) == (250, 1000)
    # Ripley reports 15.0 % test error for the nearest neighbour.
    nearest = KNeighborsClassifier(1).fit(train.X, train.y)
    assert nearest.score(test.X, test.y) == pytest.approx(0.85)
    subset = ripley("train", n=100)
    assert subset.y.sum() == 50
    np.testing.assert_array_equal(subset.X, train.X.iloc[subset.rows])


def test_sources_get_names_and_round_trip():
    sources = SOURCES.validate_python(
        [
            "sonar",
            {"catalogue": "wine", "name": "cultivars"},
            {"generator": "ripley", "n": 100},
            {"path": "in/churn.v2.csv.gz", "target": 2024, "positive": [True, 3], "drop": "id"},
            {"openml": 1461},
        ]
    )
    assert [s.name for s in sources] == ["sonar", "cultivars", "ripley", "churn.v2", "openml-1461"]
    dumped = [source.model_dump(mode="json", exclude_none=True) for source in sources]
    assert SOURCES.validate_python(dumped) == sources
    loaded = [load_source(source, Path()) for source in sources[:3]]
    assert [(d.name, len(d.y)) for d in loaded] == [
        ("sonar", 208),
        ("cultivars", 178),
        ("ripley", 100),
    ]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("sonnar", "Did you mean 'sonar'"),
        ({"generator": "moon"}, "Did you mean 'moons'"),
        ({"generator": "ripley", "noise": 0.1}, "fixed sample"),
        ({"file": "a.csv"}, "one of the keys"),
        ({"path": "a.csv", "target": "y", "dorp": ["id"]}, "dorp"),
    ],
)
def test_bad_sources(entry, message):
    with pytest.raises(ValidationError, match=message):
        SOURCES.validate_python([entry])
