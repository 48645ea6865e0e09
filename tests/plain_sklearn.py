"""Each catalogue model rebuilt from the libraries alone, as an oracle for the runner."""

from catboost import CatBoostClassifier, CatBoostRegressor
from imblearn import ensemble as imbalanced
from imblearn.pipeline import Pipeline
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier, XGBRegressor

from ensembench import FourierBoostClassifier, LandmarkClassifier, RFFBoostClassifier, RVMClassifier
from ensembench.estimators.fourier_boost import FourierBoostRegressor

STANDARD_TARGET = (
    *("svm_linear", "svm_poly", "svm_rbf", "nu_svm", "mlp", "bagging_svm"),
    *("hist_gradient_boosting", "xgboost", "lightgbm", "catboost"),
)


def estimator(name, seed):
    tree, stump = DecisionTreeClassifier(), DecisionTreeClassifier(max_depth=1)
    model = {
        "majority": DummyClassifier(),
        "logistic": LogisticRegression(max_iter=1000),
        "naive_bayes": GaussianNB(),
        "knn": KNeighborsClassifier(),
        "tree": tree,
        "stump": stump,
        "svm_linear": LinearSVC(),
        "svm_poly": SVC(kernel="poly"),
        "svm_rbf": SVC(),
        "nu_svm": NuSVC(),
        "rvm": RVMClassifier(),
        "landmarks": LandmarkClassifier(),
        "bagging": ensemble.BaggingClassifier(tree),
        "bagging_svm": ensemble.BaggingClassifier(LinearSVC()),
        "random_forest": ensemble.RandomForestClassifier(),
        "adaboost": ensemble.AdaBoostClassifier(stump),
        "gradient_boosting": ensemble.GradientBoostingClassifier(),
        "xgboost": XGBClassifier(learning_rate=0.1, n_jobs=1),
        "lightgbm": LGBMClassifier(n_jobs=1, deterministic=True, force_col_wise=True, verbose=-1),
        "mlp": MLPClassifier(),
        "extra_trees": ensemble.ExtraTreesClassifier(),
        "hist_gradient_boosting": ensemble.HistGradientBoostingClassifier(),
        "catboost": CatBoostClassifier(
            random_seed=seed, thread_count=1, verbose=0, allow_writing_files=False
        ),
        "fourier_boost": FourierBoostClassifier(),
        "rff_boost": RFFBoostClassifier(),
        "balanced_forest": imbalanced.BalancedRandomForestClassifier(),
        "balanced_bagging": imbalanced.BalancedBaggingClassifier(tree),
        "rusboost": imbalanced.RUSBoostClassifier(stump),
        "easy_ensemble": imbalanced.EasyEnsembleClassifier(estimator=ensemble.AdaBoostClassifier()),
    }[name]
    return model.set_params(random_state=seed) if "random_state" in model.get_params() else model


def pipeline(name, seed, sampler=None):
    sampling = [] if sampler is None else [("sampler", sampler)]
    if name not in ("voting", "stacking"):
        scaler = "passthrough" if name in ("catboost", "fourier_boost") else StandardScaler()
        return Pipeline([("scale", scaler), *sampling, ("model", estimator(name, seed))])
    names = ("logistic", "knn", "tree", "svm_rbf", "naive_bayes")
    voters = [(voter, pipeline(voter, seed, sampler)) for voter in names]
    if name == "voting":
        return ensemble.VotingClassifier(voters)
    combiner = Pipeline([*sampling, ("model", estimator("logistic", seed))])
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    return ensemble.StackingClassifier(voters, combiner, cv=folds)


def long_name(model, parameter):
    """A config's name for a parameter, as the plain pipeline knows it."""
    if parameter.startswith("strategy__"):
        return parameter.replace("strategy", "sampler").replace("ratio", "sampling_strategy")
    if model not in ("voting", "stacking"):
        return f"model__{parameter}"
    if "__" in parameter:
        return parameter.replace("__", "__model__")
    # Sorts first, as the capital C does among the voters' names.
    return f"final_estimator__model__{parameter}"


def grid_search(name, grid, seed, scoring="accuracy", sampler=None):
    return GridSearchCV(
        pipeline(name, seed, sampler),
        {long_name(name, parameter): values for parameter, values in grid.items()},
        scoring=scoring,
        cv=StratifiedKFold(3, shuffle=True, random_state=seed),
        error_score="raise",
    )


def regressor(name, seed):
    tree = DecisionTreeRegressor()
    model = {
        "mean": DummyRegressor(),
        "stump": DecisionTreeRegressor(max_depth=1),
        "tree": tree,
        "knn": KNeighborsRegressor(),
        "linear": Ridge(),
        "svm_linear": LinearSVR(),
        "svm_poly": SVR(kernel="poly"),
        "svm_rbf": SVR(),
        "nu_svm": NuSVR(),
        "mlp": MLPRegressor(),
        "bagging": ensemble.BaggingRegressor(tree),
        "bagging_svm": ensemble.BaggingRegressor(LinearSVR()),
        "random_forest": ensemble.RandomForestRegressor(),
        "extra_trees": ensemble.ExtraTreesRegressor(),
        "adaboost": ensemble.AdaBoostRegressor(DecisionTreeRegressor(max_depth=3)),
        "gradient_boosting": ensemble.GradientBoostingRegressor(),
        "hist_gradient_boosting": ensemble.HistGradientBoostingRegressor(),
        "xgboost": XGBRegressor(learning_rate=0.1, n_jobs=1),
        "lightgbm": LGBMRegressor(n_jobs=1, deterministic=True, force_col_wise=True, verbose=-1),
        "catboost": CatBoostRegressor(
            random_seed=seed, thread_count=1, verbose=0, allow_writing_files=False
        ),
        "fourier_boost": FourierBoostRegressor(),
    }[name]
    return model.set_params(random_state=seed) if "random_state" in model.get_params() else model


def regression_pipeline(name, seed):
    if name in ("voting", "stacking"):
        names = ("linear", "knn", "tree", "svm_rbf")
        voters = [(voter, regression_pipeline(voter, seed)) for voter in names]
        if name == "voting":
            return ensemble.VotingRegressor(voters)
        folds = KFold(5, shuffle=True, random_state=seed)
        return ensemble.StackingRegressor(voters, regression_pipeline("linear", seed), cv=folds)
    scaler = "passthrough" if name in ("catboost", "fourier_boost") else StandardScaler()
    target = StandardScaler() if name in STANDARD_TARGET else None
    model = TransformedTargetRegressor(regressor(name, seed), transformer=target)
    return Pipeline([("scale", scaler), ("model", model)])


def long_regression_name(model, parameter):
    return long_name(model, parameter).replace("model__", "model__regressor__")


def regression_grid_search(name, grid, seed, scoring):
    return GridSearchCV(
        regression_pipeline(name, seed),
        {long_regression_name(name, parameter): values for parameter, values in grid.items()},
        scoring=scoring,
        cv=KFold(3, shuffle=True, random_state=seed),
        error_score="raise",
    )
