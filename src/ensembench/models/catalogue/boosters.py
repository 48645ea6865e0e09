"""Gradient boosting, of trees and of cosines. The trees' spaces follow TabArena's."""

from functools import partial

from ensembench.core.palette import BLUE, ORANGE, PURPLE, SKY, VERMILION
from ensembench.models import adapters, stopping
from ensembench.models.catalogue.parts import MEMBERS, ROUNDS, WIDTH, always, count, rate
from ensembench.models.model import Axes, Complexity, Demo, Model, Slider, Stopping, lazily
from ensembench.models.spaces import linear, log

_TREES: Axes = {"n_estimators": ROUNDS, "max_depth": [2, 5]}
# With few trials, a lower rate costs more time than it gains.
_RATE = log(0.03, 0.1)
_SLIDERS = (count("n_estimators", "Rounds", 200, 50), count("max_depth", "Depth", 8, 3), rate(0.1))
_BY_LOG_LOSS = partial(stopping.best_prefix, stopping.log_loss)

BOOSTED = {
    "gradient_boosting": Model(
        "Gradient boosting", "gradient", lazily("sklearn.ensemble", "GradientBoostingClassifier"),
        grid=_TREES, stopping=Stopping(_BY_LOG_LOSS, most=300, settings=("n_iter_no_change",)),
        space={
            "learning_rate": _RATE, "max_depth": linear(2, 6, whole=True),
            "min_samples_leaf": log(1, 32, whole=True), "subsample": linear(0.6, 1.0),
            "max_features": linear(0.4, 1.0),
        },
        look=(PURPLE, "^"), demo=Demo("Each tree corrects the sum of those before it.", _SLIDERS),
        baseline="tree", complexity=MEMBERS, first_members=adapters.first_estimators, cost=2,
        most_rows=50_000,
    ),
    "hist_gradient_boosting": Model(
        "Histogram boosting", "gradient",
        lazily("sklearn.ensemble", "HistGradientBoostingClassifier"),
        grid={"max_iter": [50, 200], "max_depth": [2, 5], "min_samples_leaf": [1, 20]},
        stopping=Stopping(
            stopping.histograms, parameter="max_iter", class_weights=("class_weight",),
            settings=("early_stopping", "n_iter_no_change"), pinned=stopping.histograms_pinned,
        ),
        search_input="native", refuses_empty=True,
        space={
            "learning_rate": _RATE, "max_leaf_nodes": log(2, 200, whole=True),
            "min_samples_leaf": log(1, 64, whole=True), "max_features": linear(0.4, 1.0),
            "l2_regularization": linear(0.0, 2.0),
        },
        look=(PURPLE, "v"),
        demo=Demo(
            "scikit-learn's boosted trees on binned values, with at least 20 points in a leaf.",
            (count("max_iter", "Rounds", 200, 50), *_SLIDERS[1:]),
        ),
        baseline="tree", complexity=Complexity("weak learners", lambda fit: fit.n_iter_), cost=100,
    ),
    "xgboost": Model(
        "XGBoost", "gradient", lazily("xgboost", "XGBClassifier"),
        {"n_jobs": 1, "learning_rate": 0.1},
        grid=_TREES, search_input="native",
        stopping=Stopping(
            stopping.xgboost, settings=("early_stopping_rounds",),
            class_weights=("scale_pos_weight",),
        ),
        search_defaults={"enable_categorical": True},
        space={
            "learning_rate": _RATE, "max_depth": linear(3, 10, whole=True),
            "max_leaves": log(8, 1024, whole=True), "min_child_weight": log(0.001, 5.0),
            "subsample": linear(0.6, 1.0), "colsample_bylevel": linear(0.6, 1.0),
            "colsample_bynode": linear(0.6, 1.0), "reg_alpha": log(1e-4, 5.0),
            "reg_lambda": log(1e-4, 5.0), "max_cat_to_onehot": log(8, 100, whole=True),
        },
        look=(ORANGE, "s"),
        demo=Demo("Boosted trees, with second-order steps and a penalty.", _SLIDERS),
        baseline="tree",
        complexity=Complexity("weak learners", lambda fit: fit.get_booster().num_boosted_rounds()),
        first_members=adapters.first_xgboost_rounds, libraries=("xgboost",), cost=0.3,
    ),
    "lightgbm": Model(
        "LightGBM", "gradient", partial(adapters.lightgbm, "LGBMClassifier"),
        {"n_jobs": 1, "deterministic": True, "force_col_wise": True, "verbose": -1},
        grid=_TREES, search_input="native",
        stopping=Stopping(
            stopping.lightgbm, settings=("early_stopping_round",),
            class_weights=(
                "class_weight", "scale_pos_weight", "is_unbalance", *adapters.CLASS_BAGGING,
            ),
        ),
        space={
            "learning_rate": _RATE, "num_leaves": log(2, 200, whole=True),
            "min_child_samples": log(1, 64, whole=True), "colsample_bytree": linear(0.4, 1.0),
            "subsample": linear(0.7, 1.0), "extra_trees": [False, True],
            "reg_alpha": linear(0.0, 1.0), "reg_lambda": linear(0.0, 2.0),
            # Its defaults for categories, 100 rows to a level, leave a small table no split.
            "min_data_per_group": log(2, 100, whole=True), "cat_smooth": log(0.001, 100.0),
            "max_cat_to_onehot": log(8, 100, whole=True),
        },
        look=(BLUE, "D"),
        demo=Demo("Boosted trees, with at least 20 points in a leaf.", _SLIDERS),
        baseline="tree",
        complexity=Complexity("weak learners", lambda fit: fit.booster_.num_trees()),
        first_members=adapters.first_lightgbm_rounds, aliases=adapters.lightgbm_names,
        corrected=frozenset(adapters.CLASS_BAGGING), libraries=("lightgbm",), cost=0.2,
    ),
    "catboost": Model(
        "CatBoost", "gradient", partial(adapters.catboost, "CatBoostClassifier"),
        stopping=Stopping(
            stopping.catboost, pinned=stopping.catboost_pinned,
            settings=("early_stopping_rounds", "od_type", "od_wait", "od_pval"),
        ),
        input="native", fit_keywords=adapters.catboost_categories,
        space={
            "learning_rate": _RATE, "depth": linear(4, 8, whole=True),
            "grow_policy": ["SymmetricTree", "Depthwise"], "subsample": linear(0.7, 1.0),
            "l2_leaf_reg": log(1e-4, 5.0), "leaf_estimation_iterations": log(1, 20, whole=True),
        },
        look=(SKY, "^"),
        demo=Demo("Boosted trees that ask the same question across each level.", _SLIDERS),
        baseline="tree", complexity=Complexity("weak learners", lambda fit: fit.tree_count_),
        aliases=adapters.catboost_names, libraries=("catboost",), cost=1500,
    ),
    "rff_boost": Model(
        "RFF boosting", "gradient", lazily("ensembench.estimators.rff_boost", "RFFBoostClassifier"),
        grid={"n_estimators": ROUNDS, "gamma": ["0.5/d", "2/d"]},
        stopping=Stopping(_BY_LOG_LOSS, most=500, class_weights=("class_weight",)),
        space={"gamma": log("0.1/d", "8/d"), "reg_lambda": [0, 1 / 512, 1 / 32, 1 / 4]},
        look=(VERMILION, "o"),
        demo=Demo(
            "Each round adds one cosine wave, fitted to the errors that remain.",
            (
                count("n_estimators", "Rounds", 300, 30), WIDTH,
                Slider("reg_lambda", "Penalty λ", 0, 1, 0.03),
            ),
        ),
        baseline="svm_rbf", complexity=Complexity("weak learners", lambda fit: len(fit.alphas_)),
        first_members=adapters.first_rff_rounds, is_binary=always, has_width=True,
        libraries=("numba",), module="ensembench.estimators.rff_boost", cost=0.05,
    ),
    "fourier_boost": Model(
        "Fourier boosting", "gradient",
        lazily("ensembench.estimators.fourier_boost", "FourierBoostClassifier"),
        input="native", makes_folds=True,
        space={
            "learning_rate": log(0.04, 0.25), "reg_lambda": log(1.0, 20.0),
            "frequency_scale": log(0.4, 2.5), "max_depth": linear(3, 7, whole=True),
        },
        look=(VERMILION, "*"),
        demo=Demo(
            "Each round adds cosines or sharp windows, until its own folds say stop.",
            (
                count("max_rounds", "Most rounds", 300, 300),
                Slider("frequency_scale", "Frequencies", 0.1, 10, 1, log=True), rate(0.08),
            ),
            fixed={"blend": False},
        ),
        baseline="svm_rbf", complexity=Complexity("rounds", lambda fit: int(fit.n_rounds_)),
        libraries=("numba",), module="ensembench.estimators.fourier_boost", cost=220,
    ),
}  # fmt: skip
