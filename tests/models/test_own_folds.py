"""What a model that makes folds of its own is told about which rows belong together."""

import numpy as np
import pytest

from ensembench.models.catalogue import CATALOGUE
from ensembench.models.fitted import Query
from ensembench.models.model import Model
from ensembench.models.notes import collect_notes
from ensembench.models.trainer import Setup, Trainer

SHOPS = np.random.default_rng(0).integers(12, size=600)
ONE_HOT, Y = np.eye(12)[SHOPS], (SHOPS < 4).astype(np.int64)


class Listener:
    def fit(self, X, y, **keywords):
        self.X, self.told = X, keywords


def told(X, groups=None, times=None, **setup):
    model = Model("Listener", "custom", Listener, makes_folds=True, custom=True)
    with collect_notes():
        return Trainer(X, Y, Setup(**setup), groups, times).fit(model, {}).estimator.told


def test_equal_rows_are_independent():
    assert told(ONE_HOT) == {"groups": None, "time": None}


@pytest.mark.parametrize("strategy", ["oversample", "smote"])
def test_a_resampled_row_goes_with_its_source_and_equal_rows_stay_apart(strategy):
    groups = told(ONE_HOT, strategy=strategy)["groups"]
    assert groups[:600].tolist() == list(range(600))
    assert len(groups) == 2 * (Y == 0).sum()
    assert Y[groups[600:]].all()


def test_groups_and_times_follow_their_rows():
    rows = np.arange(600)
    keywords = told(ONE_HOT, rows // 2, rows, strategy="undersample")
    assert np.bincount(Y[keywords["time"]]).tolist() == [Y.sum()] * 2
    assert keywords["groups"].tolist() == (keywords["time"] // 2).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["none", "oversample"])
def test_the_booster_learns_a_one_hot_table(strategy):
    trainer = Trainer(ONE_HOT, Y, Setup(strategy=strategy))
    fitted = trainer.fit(CATALOGUE["fourier_boost"], {"max_rounds": 30})
    assert fitted.labels(Query(ONE_HOT)).tolist() == Y.tolist()
