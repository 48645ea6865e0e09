"""The models that a config can name. Adding one means adding one entry here."""

from dataclasses import replace

import numpy as np

from ensembench.models import adapters
from ensembench.models.model import Axes, Complexity, Model, Voter, lazily

_COEFFICIENTS = Complexity("non-zero coefficients", lambda fit: int(np.count_nonzero(fit.coef_)))
_SUPPORT = Complexity("support vectors", lambda fit: len(fit.support_))
_LEAVES = Complexity("leaves", lambda fit: int(fit.get_n_leaves()))
_MEMBERS = Complexity("weak learners", lambda fit: len(fit.estimators_))

_WIDTHS = ["0.25/d", "1/d", "4/d"]
_ROUNDS = [25, 50, 100, 200]
_BOOSTED_TREES = {"n_estimators": _ROUNDS, "max_depth": [2, 5]}
_BAGGED_TREES = {"n_estimators": [10, 25, 50], "estimator__min_samples_leaf": [1, 5]}
_FOREST: Axes = {"n_estimators": [50, 100], "max_features": ["sqrt", 0.5]}
# libsvm may otherwise iterate for hours on a polynomial kernel; a fit that stops here is noted.
_LIBSVM = {"max_iter": 1_000_000}
# A kernel machine's time grows at least with the square of the rows.
_KERNEL_ROWS = 20_000
# scikit-learn's trees sort at every node, where XGBoost and LightGBM use histograms.
_EXACT_TREE_ROWS = 100_000

_SINGLE = {
    "majority": Model(
        "Majority class", "baseline", lazily("sklearn.dummy", "DummyClassifier"),
        # Under balanced weights the classes tie, and rounding alone would pick one.
        weights="", cost=0.3,
    ),
    "logistic": Model(
        "Logistic regression", "linear", adapters.logistic, {"max_iter": 1000},
        grid={"C": [0.01, 0.1, 1, 10, 100], "l1_ratio": [0, 1]}, complexity=_COEFFICIENTS,
    ),
    "naive_bayes": Model(
        "Naive Bayes", "baseline", lazily("sklearn.naive_bayes", "GaussianNB"),
        grid={"var_smoothing": [1e-9, 1e-3, 0.1]}, cost=1,
    ),
    "knn": Model(
        "k-NN", "neighbours", lazily("sklearn.neighbors", "KNeighborsClassifier"),
        grid={"n_neighbors": [1, 3, 5, 9, 15, 25]}, most_rows=50_000,
    ),
    "tree": Model(
        "Decision tree", "tree", lazily("sklearn.tree", "DecisionTreeClassifier"),
        grid={"max_depth": [3, 5, 8, None], "min_samples_leaf": [1, 5]}, complexity=_LEAVES,
    ),
    "stump": Model(
        "Decision stump", "tree", lazily("sklearn.tree", "DecisionTreeClassifier"),
        {"max_depth": 1}, complexity=_LEAVES, cost=1,
    ),
    "svm_linear": Model(
        "Linear SVM", "linear", lazily("sklearn.svm", "LinearSVC"),
        grid={"C": [0.01, 0.1, 1, 10]}, complexity=_COEFFICIENTS,
    ),
    "svm_poly": Model(
        "Polynomial SVM", "kernel", lazily("sklearn.svm", "SVC"), {"kernel": "poly", **_LIBSVM},
        grid={"C": [0.1, 1, 10], "degree": [2, 3], "coef0": [0, 1]},
        complexity=_SUPPORT, has_width=True, cost=15, most_rows=_KERNEL_ROWS,
    ),
    "svm_rbf": Model(
        "RBF SVM", "kernel", lazily("sklearn.svm", "SVC"), _LIBSVM,
        grid={"C": [0.1, 1, 10, 100], "gamma": _WIDTHS},
        complexity=_SUPPORT, has_width=True, cost=15, most_rows=_KERNEL_ROWS,
    ),
    "nu_svm": Model(
        "ν-SVM", "kernel", lazily("sklearn.svm", "NuSVC"), _LIBSVM,
        grid={"nu": [0.01, 0.05, 0.1, 0.25, 0.5], "gamma": _WIDTHS},
        # NuSVC accepts `class_weight`, but libsvm's ν solver never reads it.
        weights="sample_weight",
        complexity=_SUPPORT, has_width=True, cost=20, most_rows=_KERNEL_ROWS,
    ),
    "rvm": Model(
        "RVM", "kernel", lazily("ensembench.estimators.rvm", "RVMClassifier"),
        grid={"gamma": _WIDTHS},
        complexity=Complexity("relevance vectors", lambda fit: len(fit.relevance_)),
        has_width=True, module="ensembench.estimators.rvm", cost=150, most_rows=5_000,
    ),
    "landmarks": Model(
        "Random landmarks", "kernel",
        lazily("ensembench.estimators.landmarks", "LandmarkClassifier"),
        grid={"C": [1, 10, 100], "gamma": _WIDTHS},
        complexity=Complexity("landmarks", lambda fit: len(fit.landmarks_)),
        has_width=True, module="ensembench.estimators.landmarks", cost=8,
    ),
}  # fmt: skip

# Five kinds of learner, and an odd number so that a vote cannot tie.
_VOTERS = tuple(
    Voter(name, _SINGLE[name]) for name in ("logistic", "knn", "tree", "svm_rbf", "naive_bayes")
)
_VOTER_GRID: Axes = {
    "knn__n_neighbors": [5, 15],
    "svm_rbf__C": [1, 10],
    "tree__max_depth": [5, None],
}


def _no_estimator() -> None:
    raise TypeError("A committee is assembled by the trainer, from its voters.")


_VOTING = Model(
    "Plain vote", "stacking", _no_estimator, grid={**_VOTER_GRID}, voters=_VOTERS,
    complexity=Complexity("voters", lambda fit: len(fit.voters)), cost=8, most_rows=_KERNEL_ROWS,
)  # fmt: skip

_ENSEMBLES = {
    "bagging": Model(
        "Bagged trees", "bagging", adapters.bagged_trees, {"n_estimators": 50},
        grid={**_BAGGED_TREES}, baseline="tree", complexity=_MEMBERS,
        first_members=adapters.first_estimators, most_rows=_EXACT_TREE_ROWS,
    ),
    "bagging_svm": Model(
        "Bagged linear SVMs", "bagging", adapters.bagged_svms, {"n_estimators": 25},
        grid={"n_estimators": [10, 25], "estimator__C": [0.01, 0.1, 1, 10]},
        baseline="svm_linear", complexity=_MEMBERS, first_members=adapters.first_estimators,
        most_rows=_EXACT_TREE_ROWS,
    ),
    "random_forest": Model(
        "Random forest", "forest", lazily("sklearn.ensemble", "RandomForestClassifier"),
        grid={**_FOREST}, baseline="tree", complexity=_MEMBERS,
        first_members=adapters.first_estimators, cost=1.5, most_rows=_EXACT_TREE_ROWS,
    ),
    "adaboost": Model(
        "AdaBoost", "boosting", adapters.boosted_stumps,
        grid={"n_estimators": _ROUNDS}, baseline="stump",
        complexity=_MEMBERS, first_members=adapters.first_estimators, cost=1.2,
        most_rows=_EXACT_TREE_ROWS,
    ),
    "voting": _VOTING,
    "stacking": replace(
        _VOTING, title="Stacking", grid={"C": [0.1, 1, 10], **_VOTER_GRID}, baseline="voting",
        combiner=_SINGLE["logistic"], cost=15, most_rows=10_000,
    ),
    "gradient_boosting": Model(
        "Gradient boosting", "gradient", lazily("sklearn.ensemble", "GradientBoostingClassifier"),
        grid={**_BOOSTED_TREES}, baseline="tree", complexity=_MEMBERS,
        first_members=adapters.first_estimators, cost=2, most_rows=50_000,
    ),
    "xgboost": Model(
        "XGBoost", "gradient", lazily("xgboost", "XGBClassifier"),
        {"n_jobs": 1, "learning_rate": 0.1},
        grid={**_BOOSTED_TREES}, baseline="tree",
        complexity=Complexity("weak learners", lambda fit: fit.get_booster().num_boosted_rounds()),
        first_members=adapters.first_xgboost_rounds, cost=0.3,
    ),
    "lightgbm": Model(
        "LightGBM", "gradient", adapters.lightgbm,
        {"n_jobs": 1, "deterministic": True, "force_col_wise": True, "verbose": -1},
        grid={**_BOOSTED_TREES}, baseline="tree",
        complexity=Complexity("weak learners", lambda fit: fit.booster_.num_trees()),
        first_members=adapters.first_lightgbm_rounds,
        more_parameters=lambda: set(adapters.lightgbm_names()), cost=0.2,
    ),
    "rff_boost": Model(
        "RFF boosting", "gradient", lazily("ensembench.estimators.rff_boost", "RFFBoostClassifier"),
        grid={"n_estimators": _ROUNDS, "gamma": ["0.5/d", "2/d"]},
        baseline="svm_rbf",
        complexity=Complexity("weak learners", lambda fit: len(fit.alphas_)),
        first_members=adapters.first_rff_rounds, has_width=True,
        module="ensembench.estimators.rff_boost", cost=0.05,
    ),
    "balanced_forest": Model(
        "Balanced forest", "imbalance",
        lazily("imblearn.ensemble", "BalancedRandomForestClassifier"),
        grid={**_FOREST}, baseline="tree", complexity=_MEMBERS,
        first_members=adapters.first_estimators, cost=1, most_rows=_EXACT_TREE_ROWS,
    ),
    "balanced_bagging": Model(
        "Balanced bagging", "imbalance", adapters.balanced_bagging, {"n_estimators": 50},
        grid={**_BAGGED_TREES}, baseline="tree", complexity=_MEMBERS,
        first_members=adapters.first_estimators, cost=1.5, most_rows=_EXACT_TREE_ROWS,
    ),
    "rusboost": Model(
        "RUSBoost", "imbalance", adapters.rusboost,
        grid={"n_estimators": _ROUNDS, "learning_rate": [0.1, 1]}, baseline="stump",
        complexity=_MEMBERS, first_members=adapters.first_estimators, cost=1,
        most_rows=_EXACT_TREE_ROWS,
    ),
    "easy_ensemble": Model(
        "EasyEnsemble", "imbalance", adapters.easy_ensemble,
        grid={"n_estimators": [5, 10]}, baseline="stump",
        complexity=Complexity(
            "weak learners", lambda fit: sum(len(bag[-1].estimators_) for bag in fit.estimators_)
        ),
        first_members=adapters.first_estimators, cost=30, most_rows=_EXACT_TREE_ROWS,
    ),
}  # fmt: skip

CATALOGUE = _SINGLE | _ENSEMBLES
ENSEMBLES = frozenset(_ENSEMBLES)
