import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

from ensembench.analysis.ensembles import greedy_weights, mixture
from ensembench.core.metrics import METRICS
from ensembench.core.task_type import CLASSIFICATION, REGRESSION


def log_loss(y, proba):
    return -np.log(proba[np.arange(len(y)), y]).mean()


def noisy_members(count, rows=400):
    generator = np.random.default_rng(0)
    logits = generator.normal(size=(rows, 3)) * 2
    y = (logits + generator.gumbel(size=logits.shape)).argmax(axis=1)
    spreads = np.linspace(1, 3, count)
    return y, [softmax(logits + s * generator.normal(size=logits.shape), axis=1) for s in spreads]


def test_forty_greedy_steps_come_close_to_the_best_weights():
    y, members = noisy_members(5)
    best = minimize(lambda w: log_loss(y, np.tensordot(softmax(w), members, 1)), np.zeros(5))
    weights = greedy_weights(y, members, METRICS["log_loss"])
    assert log_loss(y, mixture(members, weights, CLASSIFICATION).proba) == pytest.approx(
        best.fun, abs=1e-3
    )
    assert best.fun < min(log_loss(y, each) for each in members) - 0.02


@pytest.mark.parametrize("metric", ["f1", "roc_auc", "brier"])
def test_a_perfect_member_stands_alone(metric):
    y, members = noisy_members(2)
    assert greedy_weights(y, [*members, np.eye(3)[y]], METRICS[metric]) == {2: 1.0}


@pytest.mark.parametrize("unit", [1e-14, 1.0, 1e9])
def test_quantities_are_weighted_by_their_precision_in_any_unit(unit):
    generator = np.random.default_rng(0)
    y = 10 + generator.normal(size=4000)
    members = [unit * (y + spread * generator.normal(size=4000)) for spread in (1, 2)]
    weights = greedy_weights(unit * y, members, REGRESSION.metrics["rmse"])
    assert weights == pytest.approx({0: 0.8, 1: 0.2}, abs=0.03)
