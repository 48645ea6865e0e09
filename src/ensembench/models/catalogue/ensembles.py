"""Bagging, forests, AdaBoost and committees, and their variants for unequal classes."""

from dataclasses import replace
from functools import partial

from ensembench.core.palette import BLACK, BLUE, GREEN, ORANGE
from ensembench.models import adapters, stopping
from ensembench.models.catalogue.parts import (
    EXACT_TREE_ROWS,
    KERNEL_ROWS,
    MEMBERS,
    ROUNDS,
    count,
    penalty,
    rate,
)
from ensembench.models.catalogue.single import SINGLE
from ensembench.models.model import Axes, Complexity, Demo, Model, Stopping, Voter, lazily
from ensembench.models.spaces import Space, linear, log

_IMBLEARN = ("imbalanced-learn",)

_BAG: Axes = {"n_estimators": [10, 25, 50], "estimator__min_samples_leaf": [1, 5]}
_BAG_SPACE: Space = {
    "estimator__min_samples_leaf": log(1, 16, whole=True),
    "max_features": linear(0.5, 1.0),
}
_FOREST: Axes = {"n_estimators": [50, 100], "max_features": ["sqrt", 0.5]}
# A search averages its fold models, so each needs fewer trees.
_PER_FOLD = {"n_estimators": 50}
_STUMP_SPACE: Space = {
    "learning_rate": log(0.05, 1.0),
    "estimator__max_depth": linear(1, 4, whole=True),
}
# AdaBoost's probabilities stay near one half however well it ranks, so log loss cannot stop it.
_STUMP_STOPPING = Stopping(partial(stopping.best_prefix, stopping.ranking_loss), most=200)

_TREES = count("n_estimators", "Trees", 150, 50)
_FOREST_SLIDERS = (_TREES, count("min_samples_leaf", "Leaf size", 50, 1))
_BAG_SLIDERS = (_TREES, count("estimator__min_samples_leaf", "Leaf size", 50, 1))
_STUMP_SLIDERS = (count("n_estimators", "Stumps", 150, 30), rate(1))

# Five kinds of learner, and an odd number so that a vote of two classes cannot tie.
_VOTERS = tuple(
    Voter(name, SINGLE[name]) for name in ("logistic", "knn", "tree", "svm_rbf", "naive_bayes")
)
_VOTER_GRID: Axes = {
    "knn__n_neighbors": [5, 15],
    "svm_rbf__C": [1, 10],
    "tree__max_depth": [5, None],
}
_VOTER_SPACE: Space = {
    "knn__n_neighbors": log(3, 25, whole=True),
    "logistic__C": log(0.03, 30.0),
    "svm_rbf__C": log(0.3, 100.0),
    "tree__max_depth": log(3, 20, whole=True),
}
_VOTER_SLIDERS = (
    count("knn__n_neighbors", "Neighbours", 50, 5),
    penalty("svm_rbf__C", "SVM's C"),
    count("tree__max_depth", "Tree's depth", 20, 5),
)


def _no_estimator() -> None:
    raise TypeError("A committee is assembled by the trainer, from its voters.")


_VOTING = Model(
    "Plain vote", "stacking", _no_estimator, grid=_VOTER_GRID, space=_VOTER_SPACE, voters=_VOTERS,
    look=(BLACK, "P"),
    demo=Demo("A vote of logistic regression, k-NN, a tree, an SVM and Bayes.", _VOTER_SLIDERS),
    complexity=Complexity("voters", lambda fit: len(fit.voters)), cost=8, most_rows=KERNEL_ROWS,
)  # fmt: skip

# Independent members, of which the first few are an ensemble too.
_averaging = partial(
    Model, baseline="tree", complexity=MEMBERS, first_members=adapters.first_estimators,
    most_rows=EXACT_TREE_ROWS,
)  # fmt: skip

COMBINED = {
    "bagging": _averaging(
        "Bagged trees", "bagging", adapters.bagged_trees, {"n_estimators": 50},
        grid=_BAG, space=_BAG_SPACE, look=(GREEN, "^"),
        demo=Demo("The average of trees grown on bootstrap samples.", _BAG_SLIDERS),
    ),
    "bagging_svm": _averaging(
        "Bagged linear SVMs", "bagging", adapters.bagged_svms, {"n_estimators": 25},
        grid={"n_estimators": [10, 25], "estimator__C": [0.01, 0.1, 1, 10]},
        space={"estimator__C": log(0.001, 100.0), "max_features": linear(0.5, 1.0)},
        look=(GREEN, "s"),
        demo=Demo(
            "A vote among straight lines fitted to bootstrap samples.",
            (count("n_estimators", "SVMs", 100, 25), penalty("estimator__C")),
        ),
        baseline="svm_linear",
    ),
    "random_forest": _averaging(
        "Random forest", "forest", lazily("sklearn.ensemble", "RandomForestClassifier"),
        grid=_FOREST, search_defaults=_PER_FOLD,
        space={
            "max_features": linear(0.1, 0.8), "max_samples": linear(0.5, 1.0),
            "min_samples_leaf": log(1, 16, whole=True),
        },
        look=(GREEN, "o"),
        demo=Demo("Trees on bootstrap samples, splitting on a random axis.", _FOREST_SLIDERS),
        cost=1.5,
    ),
    "extra_trees": _averaging(
        "Extra trees", "forest", lazily("sklearn.ensemble", "ExtraTreesClassifier"),
        grid=_FOREST, search_defaults=_PER_FOLD,
        space={
            "max_features": ["sqrt", 0.5, 0.75, 1.0], "min_samples_split": log(2, 32, whole=True),
            "min_impurity_decrease": [0.0, 0.0, 1e-5, 1e-4, 1e-3],
        },
        look=(GREEN, "X"),
        demo=Demo("A forest whose trees cut at random places.", _FOREST_SLIDERS), cost=1,
    ),
    "adaboost": Model(
        "AdaBoost", "boosting", adapters.boosted_stumps,
        grid={"n_estimators": ROUNDS}, space=_STUMP_SPACE, stopping=_STUMP_STOPPING,
        look=(ORANGE, "v"),
        demo=Demo("Each stump attends to the points that the earlier ones missed.", _STUMP_SLIDERS),
        baseline="stump", complexity=MEMBERS, first_members=adapters.first_estimators, cost=1.2,
        most_rows=EXACT_TREE_ROWS,
    ),
    "voting": _VOTING,
    "stacking": replace(
        _VOTING, title="Stacking", grid={"C": [0.1, 1, 10], **_VOTER_GRID},
        space={"C": log(0.1, 30.0), **_VOTER_SPACE}, look=(BLACK, "p"),
        demo=Demo("Learns how far to trust each of five models.", (penalty(), *_VOTER_SLIDERS)),
        baseline="voting", combiner=SINGLE["logistic"], cost=15, most_rows=10_000,
    ),
}  # fmt: skip

FOR_IMBALANCE = {
    "balanced_forest": _averaging(
        "Balanced forest", "imbalance",
        lazily("imblearn.ensemble", "BalancedRandomForestClassifier"),
        grid=_FOREST, search_defaults=_PER_FOLD,
        space={"max_features": linear(0.1, 0.8), "min_samples_leaf": log(1, 8, whole=True)},
        look=(BLUE, "o"),
        demo=Demo("A forest whose trees see both classes equally often.", _FOREST_SLIDERS),
        libraries=_IMBLEARN, cost=1,
    ),
    "balanced_bagging": _averaging(
        "Balanced bagging", "imbalance", adapters.balanced_bagging, {"n_estimators": 50},
        grid=_BAG, space=_BAG_SPACE, look=(BLUE, "^"),
        demo=Demo("Bagging that thins the larger class for each tree.", _BAG_SLIDERS),
        libraries=_IMBLEARN, cost=1.5,
    ),
    "rusboost": Model(
        "RUSBoost", "imbalance", adapters.rusboost,
        grid={"n_estimators": ROUNDS, "learning_rate": [0.1, 1]},
        space=_STUMP_SPACE, stopping=_STUMP_STOPPING, look=(ORANGE, "<"),
        demo=Demo("AdaBoost that thins the larger class before each round.", _STUMP_SLIDERS),
        baseline="stump", complexity=MEMBERS, first_members=adapters.first_estimators,
        libraries=_IMBLEARN, cost=1, most_rows=EXACT_TREE_ROWS,
    ),
    "easy_ensemble": _averaging(
        "EasyEnsemble", "imbalance", adapters.easy_ensemble,
        grid={"n_estimators": [5, 10]},
        space={
            "estimator__n_estimators": log(10, 100, whole=True),
            "estimator__learning_rate": log(0.1, 1.0),
        },
        look=(ORANGE, ">"),
        demo=Demo(
            "Several runs of AdaBoost, each on a balanced sample.",
            (count("n_estimators", "Runs", 5, 3),),
        ),
        baseline="stump",
        complexity=Complexity(
            "weak learners", lambda fit: sum(len(bag[-1].estimators_) for bag in fit.estimators_)
        ),
        libraries=_IMBLEARN, cost=30,
    ),
}  # fmt: skip
