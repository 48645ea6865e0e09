"""The catalogue models that the page offers, with the range of each slider."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ensembench.models.catalogue import CATALOGUE
from ensembench.models.inspection import BOOSTERS


@dataclass(frozen=True)
class Slider:
    """``name`` is the parameter as a config writes it."""

    name: str
    title: str
    low: float
    high: float
    start: float
    log: bool = False
    whole: bool = False


@dataclass(frozen=True)
class Offer:
    hint: str
    sliders: tuple[Slider, ...] = ()
    # The page draws the lines where the output is ±1.
    margins: bool = False
    fixed: dict[str, Any] = field(default_factory=dict)


def _count(name: str, title: str, most: int, start: int) -> Slider:
    return Slider(name, title, 1, most, start, log=most > 20, whole=True)


def _cost(name: str = "C", title: str = "Penalty C", start: float = 1) -> Slider:
    return Slider(name, title, 0.01, 1000, start, log=True)


_WIDTH = Slider("sigma", "Width σ", 0.05, 10, 0.7, log=True)
_RATE = Slider("learning_rate", "Learning rate", 0.01, 1, 0.1, log=True)
_STUMPS = (
    _count("n_estimators", "Stumps", 150, 30),
    Slider("learning_rate", "Learning rate", 0.01, 1, 1, log=True),
)
_BOOSTED_TREES = (
    _count("n_estimators", "Rounds", 200, 50),
    _count("max_depth", "Depth", 8, 3),
    _RATE,
)
_TREES = _count("n_estimators", "Trees", 150, 50)
_FOREST = (_TREES, _count("min_samples_leaf", "Leaf size", 50, 1))
_BAG = (_TREES, _count("estimator__min_samples_leaf", "Leaf size", 50, 1))
_VOTERS = (
    _count("knn__n_neighbors", "Neighbours", 50, 5),
    _cost("svm_rbf__C", "SVM's C"),
    _count("tree__max_depth", "Tree's depth", 20, 5),
)

OFFERS = {
    "svm_rbf": Offer(
        "A larger C forgives fewer errors; a smaller σ bends the boundary more.",
        (_cost(), _WIDTH),
        margins=True,
    ),
    "nu_svm": Offer(
        "ν is a floor on the share of support vectors, and a cap on that of margin errors.",
        (Slider("nu", "Bound ν", 0.01, 0.99, 0.25), _WIDTH),
        margins=True,
    ),
    "svm_poly": Offer(
        "The kernel is (x·x′ + offset) to the degree. An offset of 0 makes it homogeneous.",
        (_cost(), _count("degree", "Degree", 6, 3), Slider("coef0", "Offset", 0, 2, 1)),
        margins=True,
        fixed={"gamma": 1},
    ),
    "rvm": Offer("A Bayesian kernel model that keeps few points, and has no C.", (_WIDTH,)),
    "landmarks": Offer(
        "A linear model on the similarities to points drawn at random.",
        (_count("n_landmarks", "Landmarks", 200, 20), _cost(start=10), _WIDTH),
    ),
    "adaboost": Offer("Each stump attends to the points that the earlier ones missed.", _STUMPS),
    "rff_boost": Offer(
        "Each round adds one cosine wave, fitted to the errors that remain.",
        (
            _count("n_estimators", "Rounds", 300, 30),
            _WIDTH,
            Slider("reg_lambda", "Penalty λ", 0, 1, 0.03),
        ),
    ),
    "gradient_boosting": Offer("Each tree corrects the sum of those before it.", _BOOSTED_TREES),
    "xgboost": Offer("Boosted trees, with second-order steps and a penalty.", _BOOSTED_TREES),
    "lightgbm": Offer("Boosted trees, with at least 20 points in a leaf.", _BOOSTED_TREES),
    "random_forest": Offer("Trees on bootstrap samples, splitting on a random axis.", _FOREST),
    "bagging": Offer("The average of trees grown on bootstrap samples.", _BAG),
    "bagging_svm": Offer(
        "A vote among straight lines fitted to bootstrap samples.",
        (_count("n_estimators", "SVMs", 100, 25), _cost("estimator__C")),
    ),
    "voting": Offer("A vote of logistic regression, k-NN, a tree, an SVM and Bayes.", _VOTERS),
    "stacking": Offer("Learns how far to trust each of five models.", (_cost(), *_VOTERS)),
    "balanced_forest": Offer("A forest whose trees see both classes equally often.", _FOREST),
    "balanced_bagging": Offer("Bagging that thins the larger class for each tree.", _BAG),
    "rusboost": Offer("AdaBoost that thins the larger class before each round.", _STUMPS),
    "easy_ensemble": Offer(
        "Several runs of AdaBoost, each on a balanced sample.",
        (_count("n_estimators", "Runs", 5, 3),),
    ),
    "tree": Offer(
        "Cuts the plane into boxes, one axis at a time.",
        (_count("max_depth", "Depth", 20, 5), _count("min_samples_leaf", "Leaf size", 50, 1)),
    ),
    "stump": Offer("One cut along one axis: AdaBoost's weak learner."),
    "knn": Offer("The nearest points vote.", (_count("n_neighbors", "Neighbours", 100, 5),)),
    "logistic": Offer("A straight line, with probabilities.", (_cost(),)),
    "svm_linear": Offer("The straight line with the widest margin.", (_cost(),), margins=True),
    "naive_bayes": Offer("One Gaussian per class, aligned with the axes."),
    "majority": Offer("Always the larger class: the score to beat."),
}

_GROUPS = {
    "kernel": "Kernel methods",
    "boosting": "Boosting",
    "gradient": "Boosting",
    "forest": "Bagging and committees",
    "bagging": "Bagging and committees",
    "stacking": "Bagging and committees",
    "imbalance": "For unequal classes",
}


def describe_offers() -> list[dict[str, Any]]:
    return [
        {
            **asdict(offer),
            "name": name,
            "title": CATALOGUE[name].title,
            "group": _GROUPS.get(CATALOGUE[name].family, "Single models"),
            "rounds": name in BOOSTERS,
        }
        for name, offer in OFFERS.items()
    ]
