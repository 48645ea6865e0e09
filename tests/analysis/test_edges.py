import json

import pandas as pd
import pytest

from ensembench.analysis.edges import crowded_edges


def edges(name, values, winners, lead=0.1, sign=1):
    texts = [json.dumps({name: value}) for value in values]
    candidates = pd.DataFrame(
        [
            {"task": task, "params": text, "mean_score": 0.5 + sign * lead * (place == winner)}
            for task, winner in enumerate(winners)
            for place, text in enumerate(texts)
        ]
    ).set_index("task")
    chosen = pd.Series([texts[winner] for winner in winners])
    found = crowded_edges({name: values}, chosen, candidates, sign)
    return [(edge.side, edge.value, edge.chosen) for edge in found]


@pytest.mark.parametrize("sign", [1, -1])
def test_an_edge_that_wins_most_splits(sign):
    assert edges("C", [1, 100, 10], [1, 1, 1, 2, 0], sign=sign) == [("highest", 100, 3)]
    assert edges("C", [1, 10, 100], [0, 0, 1], sign=sign) == [("lowest", 1, 2)]
    assert edges("gamma", ["0.25/d", "1/d", "4/d"], [0, 0], sign=sign) == [("lowest", "0.25/d", 2)]
    assert edges("tree__max_depth", [3, 5, None], [0, 0], sign=sign) == [("lowest", 3, 2)]


@pytest.mark.parametrize(
    ("name", "values", "winners"),
    [
        ("C", [1, 10, 100], [2, 2, 1, 0]),
        ("C", [1, 10], [1, 1]),
        ("max_depth", [3, 5, None], [2, 2]),
        ("max_depth", [3, 5, -1], [2, 2]),
        ("max_depth", [3, 5, 8, None], [2, 2]),
        ("knn__n_neighbors", [1, 3, 5], [0, 0]),
        ("min_samples_split", [2, 4, 8], [0, 0]),
        ("reg_lambda", [0, 0.1, 1], [0, 0]),
        ("subsample", [0.5, 0.8, 1.0], [2, 2]),
        ("kernel", ["linear", "poly", "rbf"], [0, 0]),
        ("max_features", ["sqrt", 0.3, 0.5], [2, 2]),
    ],
)
def test_what_is_no_edge_to_widen(name, values, winners):
    assert edges(name, values, winners) == []


def test_the_first_of_candidates_that_all_tie_says_nothing():
    assert edges("C", [1, 10, 100], [0, 0, 0], lead=0) == []
