"""Dates, lists and texts as features."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline

from ensembench.models.catalogue import CATALOGUE, CATALOGUES
from ensembench.models.features.cells import Cells
from ensembench.models.features.dates import MOST_PAIRS, DateFeatures
from ensembench.models.features.expansion import Expansion, text_folds
from ensembench.models.fitted import Query, predict
from ensembench.models.model import Model
from ensembench.models.notes import collect_notes
from ensembench.models.preprocessing import Coding
from ensembench.models.strategies import STRATEGIES
from ensembench.models.trainer import Setup, Trainer
from ensembench.tables.schema import ColumnSchema, Schema

SCHEMA = Schema((ColumnSchema("note", "text"), ColumnSchema("days", "list")))
# Smaller models, and a naive Bayes that a rare hour's indicator does not decide.
SMALL = {"n_estimators": 5, "max_iter": 50, "max_rounds": 20, "var_smoothing": 0.1}


def trainer(table, y, groups=None, **setup):
    coding = Coding.of(table, SCHEMA)
    n_classes = 0 if y.dtype.kind == "f" else y.max() + 1
    setup = Setup(categorical=coding.categorical, n_classes=n_classes, coding=coding, **setup)
    return Trainer(coding.matrix(table), y, setup, groups), coding


def new_rows(coding, table):
    return Query(coding.matrix(table), table.reset_index(drop=True))


def expanded(train, new):
    coding = Coding.of(train, SCHEMA)
    return Expansion(coding, coding.matrix(train)).transform(
        coding.matrix(new), lambda name: Cells.of(new[name])
    )


def long_tailed(rows, classes=2, strength=0.8):
    """Texts whose 200 commonest words say nothing, out of 20,000."""
    random = np.random.default_rng(0)
    ranks, y = np.arange(20_000), random.integers(classes, size=rows)
    odds = np.exp(strength * random.normal(size=(classes, len(ranks))) * (ranks > 200))
    shares = np.cumsum(odds / (ranks + 10), axis=1)
    words = [np.searchsorted(shares[k], shares[k, -1] * random.random(25)) for k in y]
    return pd.DataFrame({"note": [" ".join(f"w{each}" for each in row) for row in words]}), y


@pytest.fixture(scope="module")
def mixed():
    """Every role, with missing values. The texts all differ, and one word tells the class."""
    random = np.random.default_rng(0)
    y = (random.random(160) < 0.35).astype(np.int64)
    booked = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(9_000, size=160), "h")
    table = pd.DataFrame(
        {
            "booked": booked,
            "note": [f"a {['fine', 'broken'][k]} parcel, no. {n}" for n, k in enumerate(y)],
            "size": random.normal(size=160),
            "days": random.choice(["1", "1,3", "2,3"], size=160),
            "shop": random.choice(["north", "south"], size=160),
        }
    )
    return table.mask(random.random(table.shape) < 0.03), y


def test_the_matrix_gives_the_table_back(mixed):
    table, _ = mixed
    coding = Coding.of(table, SCHEMA)
    assert (coding.dates, coding.texts, coding.lists) == ((0,), (1,), (3,))
    assert coding.named_levels == {"shop": ("north", "south")}
    expected = table.astype({"booked": "datetime64[us]"})
    pd.testing.assert_frame_equal(coding.frame(coding.matrix(table)), expected)


def test_only_these_roles_add_to_a_checksum(mixed):
    table, _ = mixed
    assert Coding.of(table[["size", "shop", "note"]]).contents == []
    edited = table.assign(note=table["note"].str.replace("parcel", "box"))
    first, second = Coding.of(table, SCHEMA), Coding.of(edited, SCHEMA)
    np.testing.assert_array_equal(first.matrix(table), second.matrix(edited))
    assert first.contents != second.contents


def test_calendar_parts_and_differences_match_pandas():
    hours = np.random.default_rng(0).integers(-900_000, 900_000, size=300)
    early = pd.Series(pd.Timestamp("1950-01-01") + pd.to_timedelta(hours, "h")).mask(hours % 9 == 0)
    late = pd.Series(pd.Timestamp("2100-03-01"), early.index)
    table = pd.DataFrame({"late": late, "early": early})
    parts = [early.dt.day, early.dt.month, early.dt.day_of_week, early.dt.hour]
    days = [each / pd.Timedelta(days=1) for each in (early - early.median(), late - early)]
    expected = np.column_stack([np.zeros(300), *days, *parts])
    np.testing.assert_allclose(expanded(table, table), expected, atol=1e-6)


def test_many_dates_give_a_bounded_number_of_differences():
    days = np.arange(40.0)[None].repeat(2, axis=0)
    assert DateFeatures(days).transform(days).shape == (2, 40 + MOST_PAIRS)


def test_a_list_has_an_indicator_for_each_option_of_the_training_rows():
    train = pd.DataFrame({"days": ["1,3", "13", None]})
    new = pd.DataFrame({"days": ["3", "1,13,7", None]})
    assert expanded(train, new).tolist() == [[0, 0, 1, 1], [1, 1, 0, 3], [0, 0, 0, 0]]


def test_a_linear_model_learns_from_the_wait_and_the_weekday():
    random = np.random.default_rng(0)
    booked = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(700, size=900), "D")
    wait = random.integers(30, size=900)
    table = pd.DataFrame({"booked": booked, "visit": booked + pd.to_timedelta(wait, "D")})
    y = ((wait > 20) | (table["visit"].dt.day_of_week == 2)).to_numpy(np.int64)
    train, coding = trainer(table[:600], y[:600])
    fitted = train.fit(CATALOGUE["logistic"], {})
    assert roc_auc_score(y[600:], fitted.scores(new_rows(coding, table[600:]))) > 0.98


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 4])
def test_text_comes_within_two_points_of_tf_idf_with_logistic_regression(classes):
    table, y = long_tailed(4_000, classes)
    plain = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10))
    goal = plain.fit(table["note"][:2_000], y[:2_000]).score(table["note"][2_000:], y[2_000:])
    train, coding = trainer(table[:2_000], y[:2_000])
    query = new_rows(coding, table[2_000:])
    for name, params in {"logistic": {}, "lightgbm": {"num_leaves": 4, "n_estimators": 50}}.items():
        accuracy = (train.fit(CATALOGUE[name], params).labels(query) == y[2_000:]).mean()
        assert accuracy > goal - 0.02 > 0.65


@pytest.mark.parametrize("copies", [1, 4])
def test_a_training_rows_score_knows_neither_its_own_class_nor_its_groups(copies):
    table, y = long_tailed(400, strength=0)
    groups = np.arange(400).repeat(copies)
    table, y = table.iloc[groups], y[groups]
    coding = Coding.of(table, SCHEMA)
    expansion = Expansion(coding, X := coding.matrix(table))
    scores = expansion.fit_transform(X, y, text_folds(y, groups, None, seed=0))[:, 1]
    assert roc_auc_score(y, scores) == pytest.approx(0.5, abs=0.1)
    assert roc_auc_score(y, expansion.transform(X)[:, 1]) > 0.95


def test_the_texts_of_other_rows_change_no_prediction(mixed):
    table, y = mixed
    whole, coding = trainer(table, y)
    among = whole.on(np.arange(100)).fit(CATALOGUE["logistic"], {})
    apart, own_coding = trainer(table[:100], y[:100])
    fitted = apart.fit(CATALOGUE["logistic"], {})
    expected = among.scores(Query(coding.matrix(table[100:])))
    assert fitted.scores(new_rows(own_coding, table[100:])).tolist() == expected.tolist()
    assert fitted.scores(new_rows(own_coding, table[100:101])) == pytest.approx(expected[:1])


@pytest.mark.parametrize(
    "texts",
    [("not good but bad", "not bad but good"), ("这个很好用", "这个不好用"), ("so 🙂", "so 🙁")],
    ids=["word order", "no spaces", "emoji"],
)
def test_texts_that_have_the_same_words_can_differ(texts):
    y = np.arange(40) % 2
    train, coding = trainer(pd.DataFrame({"note": [texts[k] for k in y]}), y)
    query = new_rows(coding, pd.DataFrame({"note": [f"well {text}" for text in texts]}))
    assert train.fit(CATALOGUE["stump"], {}).labels(query).tolist() == [0, 1]


def test_a_strong_number_does_not_hide_the_words_of_a_quantity():
    table, kind = long_tailed(900, strength=2)
    table["area"] = np.random.default_rng(1).normal(size=900)
    y = 1e6 * (10 * table["area"].to_numpy() + kind)
    train, coding = trainer(table[:600], y[:600])
    predicted = train.fit(CATALOGUES["regression"]["linear"], {"alpha": 0.01}).labels(
        new_rows(coding, table[600:])
    )
    assert r2_score(kind[600:], predicted / 1e6 - 10 * table["area"][600:]) > 0.6


def test_columns_that_are_empty_in_the_training_rows(mixed):
    table, y = mixed
    table = table.copy()
    table.loc[:99, ["booked", "note", "days"]] = None
    whole, coding = trainer(table, y)
    fitted = whole.on(np.arange(100)).fit(CATALOGUE["logistic"], {})
    assert np.isfinite(fitted.scores(Query(coding.matrix(table[100:])))).all()


def assert_reads_unseen_texts(mixed, model, y, **setup):
    table, classes = mixed
    train, coding = trainer(table[:120], y[:120], checked=True, **setup)
    names = model.parameter_names({})
    params = model.search_defaults | {name: each for name, each in SMALL.items() if name in names}
    with collect_notes():
        saved = pickle.dumps(train.fit(model, params))
        rows = new_rows(coding.without_texts(), table[120:])
        scores = predict(pickle.loads(saved), rows).scores
    assert roc_auc_score(classes[120:], scores) > 0.85
    assert b"parcel" not in saved


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "name"),
    [(t, n) for t, models in CATALOGUES.items() for n in models if n not in ("majority", "mean")],
)
def test_every_model_reads_unseen_texts_and_saves_none(mixed, task, name):
    y = mixed[1] if task == "classification" else 1e6 * mixed[1]
    assert_reads_unseen_texts(mixed, CATALOGUES[task][name], y, searching=True)


@pytest.mark.parametrize("strategy", [name for name, s in STRATEGIES.items() if s.changes_fit])
def test_every_strategy_takes_these_columns(mixed, strategy):
    assert_reads_unseen_texts(mixed, CATALOGUE["lightgbm"], mixed[1], strategy=strategy)


class Keeper:
    def fit(self, X, y):
        self.types = X.dtypes
        self.first = X.iloc[0].tolist()


def test_a_model_that_takes_a_frame_gets_the_real_dates_and_texts(mixed):
    table, y = mixed
    model = Model("Keeper", "custom", Keeper, custom=True, input="frame")
    kept = trainer(table, y)[0].fit(model, {}).estimator
    assert kept.types["booked"].kind == "M"
    assert kept.first == table.dropna().loc[0].tolist()
