from dataclasses import replace

import numpy as np
import pytest
from tasks import holdout, recipe, regressor, table

from ensembench.evaluation.race import bar_of, round_of
from ensembench.evaluation.recipe import Search
from ensembench.evaluation.trials import run_trial
from ensembench.evaluation.tuners import tuner_of

DATA = table(600, positives=0.5)
SPLIT = holdout(DATA)
SPACE = {"C": [1e-5, 1e-4, 3.0]}


def racing(trials=6, race=True, **fields):
    return recipe("logistic", search=Search(trials, SPACE, race=race), **fields)


def test_rounds_do_not_depend_on_the_number_of_trials():
    assert [round_of(racing(), n) for n in (0, 1, 3, 4, 11, 12)] == [0, 1, 1, 2, 2, 3]
    assert {round_of(racing(race=False), n) for n in range(20)} == {0}
    assert racing(3).trial_fingerprints == racing(6).trial_fingerprints[:3]


def test_only_raced_trials_have_other_keys_and_those_depend_on_the_metric():
    plain, raced = racing(race=False).trial_fingerprints, racing().trial_fingerprints
    assert set(plain) & set(raced) == {plain[0]}
    assert set(raced) & set(racing(metric="f1").trial_fingerprints) == {plain[0]}


@pytest.mark.parametrize("metric", ["log_loss", "accuracy"])
def test_a_race_stops_hopeless_trials_and_leaves_the_others_as_they_were(metric):
    raced, plain = (
        tuner_of(racing(race=race, metric=metric)).evaluate(DATA, SPLIT, 0)
        for race in (True, False)
    )
    hopeless = [each.params.get("C", 1) < 1 for each in plain.inner]
    assert [
        each.note == "stopped by the race after 1 of 3 folds" for each in raced.inner
    ] == hopeless
    assert any(hopeless)
    assert all(each in plain.inner for each in raced.inner if each.mean is not None)
    assert (raced.status, raced.note) == ("ok", "")


def test_a_race_reads_no_test_row():
    search = racing(metric="log_loss")
    y = DATA.y.copy()
    y[SPLIT[1]] = 1 - y[SPLIT[1]]
    honest, spoilt = (tuner_of(search).evaluate(d, SPLIT, 0) for d in (DATA, replace(DATA, y=y)))
    assert honest.inner == spoilt.inner


@pytest.mark.parametrize("quantity", [False, True])
def test_a_trial_that_equals_the_bar_or_has_none_finishes(quantity):
    data = replace(DATA, y=np.sin(DATA.X[:, 0]), n_classes=0) if quantity else DATA
    search = (regressor if quantity else recipe)("svm_rbf", search=Search(2, race=True))
    first = run_trial(search, {}, data, SPLIT, 0)
    assert run_trial(search, {}, data, SPLIT, 0, bar_of(search, [first])).status == "ok"
    refused = run_trial(search, {"C": -1}, data, SPLIT, 0)
    assert (refused.status, bar_of(search, [refused])) == ("refused", None)
