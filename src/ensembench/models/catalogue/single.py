"""Single learners."""

import numpy as np

from ensembench.core.palette import BLACK, GREEN, GREY, PURPLE, SKY
from ensembench.models import adapters
from ensembench.models.catalogue.parts import KERNEL_ROWS, WIDTH, always, count, penalty
from ensembench.models.model import Complexity, Demo, Model, Slider, lazily
from ensembench.models.spaces import log

_COEFFICIENTS = Complexity("non-zero coefficients", lambda fit: int(np.count_nonzero(fit.coef_)))
_SUPPORT = Complexity("support vectors", lambda fit: len(fit.support_))
_LEAVES = Complexity("leaves", lambda fit: int(fit.get_n_leaves()))

_WIDTHS = ["0.25/d", "1/d", "4/d"]
_ANY_WIDTH = log("0.03/d", "8/d")
# libsvm may otherwise iterate for hours on a polynomial kernel; a fit that stops here is noted.
_LIBSVM = {"max_iter": 1_000_000}

SINGLE = {
    "majority": Model(
        "Majority class", "baseline", lazily("sklearn.dummy", "DummyClassifier"),
        look=(GREY, "X"), demo=Demo("Always the larger class: the score to beat."),
        # Under balanced weights the classes tie, and rounding alone would pick one.
        weights="", cost=0.3,
    ),
    "stump": Model(
        "Decision stump", "tree", lazily("sklearn.tree", "DecisionTreeClassifier"),
        {"max_depth": 1}, space={"criterion": ["entropy"]},
        look=(GREY, "v"), demo=Demo("One cut along one axis: AdaBoost's weak learner."),
        complexity=_LEAVES, cost=1,
    ),
    "tree": Model(
        "Decision tree", "tree", lazily("sklearn.tree", "DecisionTreeClassifier"),
        grid={"max_depth": [3, 5, 8, None], "min_samples_leaf": [1, 5]},
        space={
            "max_depth": log(2, 20, whole=True), "min_samples_leaf": log(1, 64, whole=True),
            "criterion": ["gini", "entropy"],
        },
        look=(GREY, "^"),
        demo=Demo(
            "Cuts the plane into boxes, one axis at a time.",
            (count("max_depth", "Depth", 20, 5), count("min_samples_leaf", "Leaf size", 50, 1)),
        ),
        complexity=_LEAVES,
    ),
    "knn": Model(
        "k-NN", "neighbours", lazily("sklearn.neighbors", "KNeighborsClassifier"),
        grid={"n_neighbors": [1, 3, 5, 9, 15, 25]},
        space={
            "n_neighbors": log(1, 100, whole=True), "weights": ["uniform", "distance"], "p": [1, 2],
        },
        look=(GREY, "o"),
        demo=Demo("The nearest points vote.", (count("n_neighbors", "Neighbours", 100, 5),)),
        most_rows=50_000,
    ),
    "naive_bayes": Model(
        "Naive Bayes", "baseline", lazily("sklearn.naive_bayes", "GaussianNB"),
        grid={"var_smoothing": [1e-9, 1e-3, 0.1]}, space={"var_smoothing": log(1e-6, 1.0)},
        look=(GREY, "D"), demo=Demo("One Gaussian per class, aligned with the axes."), cost=1,
    ),
    "logistic": Model(
        "Logistic regression", "linear", adapters.logistic, {"max_iter": 1000},
        grid={"C": [0.01, 0.1, 1, 10, 100], "l1_ratio": [0, 1]},
        # L2 alone: liblinear's L1 can take minutes at a large C, and changes little.
        space={"C": log(0.01, 1000.0)},
        look=(SKY, "o"), demo=Demo("A straight line, with probabilities.", (penalty(),)),
        is_binary=lambda estimator: estimator.solver == "liblinear", complexity=_COEFFICIENTS,
    ),
    "svm_linear": Model(
        "Linear SVM", "linear", lazily("sklearn.svm", "LinearSVC"),
        grid={"C": [0.01, 0.1, 1, 10]}, space={"C": log(0.001, 100.0)},
        look=(SKY, "s"),
        demo=Demo("The straight line with the widest margin.", (penalty(),), margins=True),
        complexity=_COEFFICIENTS,
    ),
    "svm_poly": Model(
        "Polynomial SVM", "kernel", lazily("sklearn.svm", "SVC"), {"kernel": "poly", **_LIBSVM},
        grid={"C": [0.1, 1, 10], "degree": [2, 3], "coef0": [0, 1]},
        space={"C": log(0.03, 100.0), "degree": [2, 3, 4], "coef0": [0, 1]},
        look=(PURPLE, "D"),
        demo=Demo(
            "The kernel is (x·x′ + offset) to the degree. An offset of 0 makes it homogeneous.",
            (penalty(), count("degree", "Degree", 6, 3), Slider("coef0", "Offset", 0, 2, 1)),
            margins=True, fixed={"gamma": 1},
        ),
        complexity=_SUPPORT, has_width=True, cost=15, most_rows=KERNEL_ROWS,
    ),
    "svm_rbf": Model(
        "RBF SVM", "kernel", lazily("sklearn.svm", "SVC"), _LIBSVM,
        grid={"C": [0.1, 1, 10, 100], "gamma": _WIDTHS},
        space={"C": log(0.3, 300.0), "gamma": _ANY_WIDTH},
        look=(BLACK, "s"),
        demo=Demo(
            "A larger C forgives fewer errors; a smaller σ bends the boundary more.",
            (penalty(), WIDTH), margins=True,
        ),
        complexity=_SUPPORT, has_width=True, cost=15, most_rows=KERNEL_ROWS,
    ),
    "nu_svm": Model(
        "ν-SVM", "kernel", lazily("sklearn.svm", "NuSVC"), _LIBSVM,
        grid={"nu": [0.01, 0.05, 0.1, 0.25, 0.5], "gamma": _WIDTHS},
        space={"nu": log(0.01, 0.6), "gamma": _ANY_WIDTH},
        look=(SKY, "D"),
        demo=Demo(
            "ν is a floor on the share of support vectors, and a cap on that of margin errors.",
            (Slider("nu", "Bound ν", 0.01, 0.99, 0.25), WIDTH), margins=True,
        ),
        # NuSVC accepts `class_weight`, but libsvm's ν solver never reads it.
        weights="sample_weight",
        complexity=_SUPPORT, has_width=True, cost=20, most_rows=KERNEL_ROWS,
    ),
    "rvm": Model(
        "RVM", "kernel", lazily("ensembench.estimators.rvm", "RVMClassifier"),
        grid={"gamma": _WIDTHS}, space={"gamma": _ANY_WIDTH},
        look=(GREEN, "P"),
        demo=Demo("A Bayesian kernel model that keeps few points, and has no C.", (WIDTH,)),
        complexity=Complexity("relevance vectors", lambda fit: len(fit.relevance_)),
        is_binary=always, has_width=True, libraries=("numba",), module="ensembench.estimators.rvm",
        cost=150, most_rows=5_000,
    ),
    "landmarks": Model(
        "Random landmarks", "kernel",
        lazily("ensembench.estimators.landmarks", "LandmarkClassifier"),
        grid={"C": [1, 10, 100], "gamma": _WIDTHS},
        space={"C": log(0.3, 1000.0), "gamma": _ANY_WIDTH, "n_landmarks": log(20, 300, whole=True)},
        look=(PURPLE, "X"),
        demo=Demo(
            "A linear model on the similarities to points drawn at random.",
            (count("n_landmarks", "Landmarks", 200, 20), penalty(start=10), WIDTH),
        ),
        complexity=Complexity("landmarks", lambda fit: len(fit.landmarks_)),
        is_binary=always, has_width=True, module="ensembench.estimators.landmarks", cost=8,
    ),
    "mlp": Model(
        "Neural network", "network", lazily("sklearn.neural_network", "MLPClassifier"),
        grid={"alpha": [1e-4, 0.1, 1], "hidden_layer_sizes": [[100], [64, 64]]},
        space={
            "alpha": log(1e-3, 3.0), "learning_rate_init": log(1e-3, 1e-2),
            "hidden_layer_sizes": [[32], [128], [64, 64]],
        },
        look=(PURPLE, "h"),
        demo=Demo(
            "One hidden layer of rectified units, each a fold in the sheet.",
            (
                count("hidden_layer_sizes", "Units", 200, 50),
                Slider("alpha", "Penalty α", 1e-4, 10, 0.01, log=True),
            ),
            fixed={"solver": "lbfgs"},
        ),
        complexity=Complexity("weights", lambda fit: sum(layer.size for layer in fit.coefs_)),
        cost=300, most_rows=50_000,
    ),
}  # fmt: skip
