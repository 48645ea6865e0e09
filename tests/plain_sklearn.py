"""Each catalogue model rebuilt from the libraries alone, as an oracle for the runner."""

from catboost import CatBoostClassifier
from imblearn import ensemble as imbalanced
from imblearn.pipeline import Pipeline
from lightgbm import LGBMClassifier
from sklearn import ensemble
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC, NuSVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from ensembench import FourierBoostClassifier, LandmarkClassifier, RFFBoostClassifier, RVMClassifier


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
