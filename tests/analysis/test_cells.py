from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ensembench.analysis.cells import collect, method_names
from ensembench.analysis.paired import corrected_t_test

WOBBLE = np.array([0.02, -0.01, 0.03, -0.02, -0.02])
SCORES = {
    "best": np.full(5, 0.9),
    "near": 0.89 + WOBBLE,
    "edge": 0.85 + WOBBLE,
    "far": 0.6 + WOBBLE,
}


def rows(scores=SCORES, datasets=("d",)):
    return pd.DataFrame(
        {"dataset": dataset, "method": name, "split": split, "f1": score}
        | {"status": "ok", "n_train": 80, "n_test": 20}
        for dataset in datasets
        for name, values in scores.items()
        for split, score in enumerate(values)
    )


def cells(table, planned=1, **settings):
    names = (list(table[column].unique()) for column in ("dataset", "method"))
    return replace(collect(table, "f1", *names, {"d": planned}), **settings)


def test_splits_are_paired_by_number_whatever_the_order_of_the_rows():
    found = cells(rows().sample(frac=1, random_state=0))
    assert found.mean.at["d", "near"] == pytest.approx(0.89)
    assert found.std.at["d", "near"] == pytest.approx(np.std(WOBBLE))
    [test] = found.compare([("near", "best")])
    assert test.p == pytest.approx(corrected_t_test(SCORES["near"], SCORES["best"], 20 / 80).p)


def test_a_failed_or_absent_split_leaves_the_cell_without_a_score():
    table = rows()
    table.loc[0, "status"] = "timeout"
    found = cells(table.drop(index=7))
    assert list(found.mean.loc["d"].isna()) == [True, True, False, False]
    assert found.best("d") == ["edge"]
    assert cells(rows(), planned=10).mean.isna().all(axis=None)


def test_marks_take_holms_correction_only_where_they_are_the_verdict():
    edge = cells(rows()).against_best("d")["edge"]
    assert edge.p < 0.05 < edge.p_holm
    assert cells(rows()).close_to_best("d") == ["near", "edge"]
    assert cells(rows(datasets=("d", "e"))).close_to_best("d") == ["near"]


def test_one_split_marks_nothing():
    assert cells(rows({"a": [0.9], "b": [0.89]})).close_to_best("d") == []


@pytest.mark.parametrize("values", [[0.1, 0.2, 0.3], [0.1, 0.2, -0.3]])
def test_the_same_scores_in_another_order_are_tied(values):
    assert np.mean(values) != np.mean(values[::-1])
    assert cells(rows({"a": values, "b": values[::-1]})).best("d") == ["a", "b"]


def test_the_best_of_several_is_picked_for_each_dataset():
    table = pd.concat([rows({"a": [1, 1], "b": [0, 2.5]}), rows({"a": [3, 3], "b": [0, 4]}, ["e"])])
    assert list(cells(table).with_best_of("top", ["a", "b"]).mean["top"]) == [1.25, 3]


def test_methods_never_share_a_name():
    assert list(method_names([("a", "none"), ("a", "smote")]).values()) == ["a", "a + smote"]
    assert len(set(method_names([("a + smote", "none"), ("a", "smote")]).values())) == 2


def test_a_loss_is_best_where_it_is_lowest():
    found = cells(rows({name: 2 - values for name, values in SCORES.items()}), lower_is_better=True)
    assert (found.best("d"), found.ranking.order) == (["best"], list(SCORES))
    test = found.against_best("d")["far"]
    assert test.worse
    assert (test.mean, test.gain, test.losses) == (pytest.approx(0.3), pytest.approx(-0.3), 5)
    assert found.with_best_of("top", ["near", "far"]).mean.at["d", "top"] == pytest.approx(1.11)


def test_a_test_that_cannot_tell_the_best_from_nothing_marks_nothing():
    lucky = [0, 0.67, 0, 0.5, 0.4]
    found = cells(
        rows({"lucky": lucky, "zero": [0] * 5, "poor": [0, 0, 0.3, 0, 0]}), guess={"d": 0}
    )
    assert all(test.p > 0.05 and test.powerless for test in found.against_best("d").values())
    assert found.close_to_best("d") == []


@pytest.mark.parametrize(("guess", "close"), [(0.5, ["near", "edge"]), (0.87, []), (0.95, [])])
def test_power_is_judged_against_the_lead_over_a_guess(guess, close):
    assert cells(rows(), guess={"d": guess}).close_to_best("d") == close
