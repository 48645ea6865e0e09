import pandas as pd

from ensembench.analysis.best import best_method
from ensembench.core.metrics import METRICS

MANIFEST = {
    "config": {"protocol": {"outer": {"folds": 3}}, "datasets": [{"name": "d"}]},
    "models": {
        "a_forest": {"order": 5, "position": 0},
        "tree": {"order": 1, "position": 1},
        "same_tree": {"order": 1, "position": 2},
    },
    "strategies": {"a_smote": {"order": 3}, "none": {"order": 0}},
}


def best(scores, metric="f1"):
    rows = [
        {"dataset": "d", "model": model, "strategy": strategy, "split": split, metric: value}
        | {"status": "failed" if value is None else "ok"}
        for (model, strategy), values in scores.items()
        for split, value in enumerate(values)
    ]
    return best_method(pd.DataFrame(rows), METRICS[metric], MANIFEST)


def test_the_best_mean_wins_whichever_way_the_metric_runs():
    scores = {("tree", "none"): [0.5, 0.5, 0.5], ("a_forest", "none"): [0.4, 0.4, 0.9]}
    assert best(scores) == ("a_forest", "none")
    assert best(scores, "log_loss") == ("tree", "none")


def test_a_tie_within_rounding_goes_to_the_simplest():
    ahead, behind = [0.1, 0.2, 0.3 + 1e-15], [0.3, 0.2, 0.1]
    others = [("a_forest", "none"), ("same_tree", "none"), ("tree", "a_smote")]
    assert best(dict.fromkeys(others, ahead) | {("tree", "none"): behind}) == ("tree", "none")


def test_only_a_method_that_finished_every_split_can_win():
    partial = {("tree", "none"): [1, 1, None], ("same_tree", "none"): [1, 1]}
    assert best(partial | {("a_forest", "none"): [0, 0, 0]}) == ("a_forest", "none")
    assert best(partial) is None
    assert best({("tree", "none"): [1, 1]}) is None
