from dataclasses import replace

import numpy as np
import pytest

from ensembench.tables.checks import check

PERSON = np.repeat(np.arange(80), 5)


@pytest.fixture
def visits(table, rng):
    """Five visits of each person, whose target is random and whose age and height stay fixed."""

    def make(name="who", classes=2, fixed=True, extra=lambda y: {}, **given):
        y = (rng.integers(classes, size=80) if classes else rng.normal(size=80))[PERSON]
        X = {name: [f"P{number}" for number in PERSON], "pulse": rng.normal(70, 5, 400)}
        if fixed:
            X |= {"age": rng.integers(20, 80, 80)[PERSON], "height": rng.normal(size=80)[PERSON]}
        return table(X | extra(y), y, **given)

    return make


@pytest.mark.parametrize("classes", [2, 3, 0])
def test_an_entity_stays_on_one_side_and_is_left_out(visits, classes):
    checked = check(visits(classes=classes))
    [finding] = checked.findings
    assert (finding.kind, finding.columns, finding.undo) == ("entity", ("who",), "--trust who")
    assert "already seen" in finding.text
    np.testing.assert_array_equal(checked.groups, PERSON)
    assert (list(checked.X), checked.schema.roles["who"]) == (["pulse", "age", "height"], "group")


def test_dropping_the_column_cures_nothing(visits):
    dataset = visits()
    checked = check(replace(dataset, X=dataset.X.drop(columns="who")), dropped=dataset.X[["who"]])
    np.testing.assert_array_equal(checked.groups, PERSON)


def test_trust_undoes_it_and_fixed_columns_are_no_giveaways(visits):
    checked = check(visits(), trust=["who"])
    assert (checked.findings, checked.groups, checked.X.shape[1]) == ((), None, 4)


@pytest.mark.parametrize(("name", "is_entity"), [("shop_id", 1), ("Patient", 1), ("postcode", 0)])
def test_without_fixed_columns_the_name_decides(visits, rng, name, is_entity):
    dataset = visits(name, fixed=False)
    noisy = replace(dataset, y=dataset.y ^ (rng.random(400) < 0.1))
    assert (check(noisy).groups is not None) == is_entity


def test_an_id_whose_rows_have_nothing_in_common_stays(visits, rng):
    dataset = replace(visits("patient_id"), y=rng.integers(2, size=400))
    assert check(dataset).findings == ()


def test_a_giveaway_does_not_hide_an_entity(visits):
    checked = check(visits(extra=lambda y: {"treated": y}))
    assert [(f.kind, *f.columns) for f in checked.findings] == [
        ("entity", "who"),
        ("giveaway", "treated"),
    ]


def test_given_groups_that_hold_the_entities_are_enough(visits):
    checked = check(visits(groups=PERSON // 4))
    assert checked.findings == ()
    np.testing.assert_array_equal(checked.groups, PERSON // 4)


def test_with_time_the_future_of_all_is_scored(visits):
    checked = check(visits(times=np.arange(400) % 5))
    assert (checked.groups, "who" in checked.X) == (None, True)
    assert [finding.undo for finding in checked.findings] == ["--groups who"]


@pytest.mark.parametrize(
    ("key", "words"), [("groups", "no folds can keep"), ("folds", "given folds part")]
)
def test_entities_across_the_given_splits_are_only_named(visits, key, words):
    given = np.arange(400) % 5
    checked = check(visits(**{key: given}))
    np.testing.assert_array_equal(getattr(checked, key), given)
    assert checked.findings == ()
    assert words in checked.caveats[0]
