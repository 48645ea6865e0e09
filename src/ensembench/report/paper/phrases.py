"""The paper's vocabulary. "Beats" and "loses to" are kept for differences that are significant."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from ensembench.analysis.paired import Difference
from ensembench.analysis.ranking import Ranking
from ensembench.report import verdicts
from ensembench.report import wording as w
from ensembench.report.document import Block

Blocks = Sequence[Block | None]  # None stands for a part that has nothing to say

POINT = 0.01
# Every name is singular, so that one form of a verb serves them all.
NAMES = {
    "majority": "the majority rule",
    "logistic": "logistic regression",
    "naive_bayes": "naive Bayes",
    "knn": "k-NN",
    "tree": "the single tree",
    "stump": "the stump",
    "svm_linear": "the linear SVM",
    "svm_poly": "the polynomial SVM",
    "svm_rbf": "the RBF SVM",
    "svm_gauss": "the Gaussian SVM",
    "bagging": "tree bagging",
    "bagging_svm": "SVM bagging",
    "random_forest": "the random forest",
    "adaboost": "AdaBoost",
    "voting": "the plain vote",
    "stacking": "stacking",
    "gradient_boosting": "gradient boosting",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "rff_boost": "RFF boosting",
    "balanced_forest": "the balanced forest",
    "balanced_bagging": "balanced bagging",
    "rusboost": "RUSBoost",
    "easy_ensemble": "EasyEnsemble",
    "best voter": "the best voter",
    "class_weight": "class weighting",
    "threshold": "the tuned threshold",
    "oversample": "random oversampling",
    "undersample": "random undersampling",
    "smote": "SMOTE",
    "borderline_smote": "borderline SMOTE",
    "adasyn": "ADASYN",
    "smote_enn": "SMOTE-ENN",
}
_NUMBERS = ("none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def name(label: str) -> str:
    return NAMES.get(label, label)


def names(labels: Iterable[str], word: str = "and") -> str:
    return w.listing(map(name, labels), most=30, word=word)


def datasets(labels: Iterable[str], most: int = 12) -> str:
    return w.listing((f"*{label}*" for label in labels), most)


def number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"


def share(part: int, whole: int, noun: str) -> str:
    """Such as "7 of the 20 datasets", "none of the 20 datasets" or "all 20 datasets"."""
    spelt = number if whole < len(_NUMBERS) else str
    if part == whole > 1:
        return f"both {noun}" if whole == 2 else f"all {spelt(whole)} {noun}"
    return f"{spelt(part) if part else 'none'} of the {spelt(whole)} {noun}"


def percent(fraction: float) -> str:
    return f"{w.percent(fraction)}%"


def size(difference: float) -> str:
    """Without its sign: "1.2 points"."""
    return f"{w.percent(abs(difference))}\xa0points"


def change(difference: float) -> str:
    """Such as "rises by 1.2 points"."""
    if w.percent(difference) == "0.0":
        return "does not move"
    return f"{'rises' if difference > 0 else 'falls'} by {size(difference)}"


def gaps(differences: pd.Series) -> str:
    """Datasets, each with the size of its gap in points."""
    return w.listing(f"*{dataset}* ({w.percent(abs(gap))})" for dataset, gap in differences.items())


def times(ratio: float) -> str:
    return f"{w.significant_digits(ratio, 2)} times"


def evidence(found: Difference) -> str:
    gap = f"{w.points(found.mean)}\xa0points"
    return f"({gap}, {verdicts.record(found)}, {w.p_equals(found.p_holm)})"


def relation(found: Difference) -> str:
    """The two names, and the verdict of the test between them."""
    first, second = name(found.first), name(found.second)
    if found.significant:
        return f"{first} {'beats' if found.better else 'loses to'} {second}"
    return f"{first} does not differ significantly from {second}"


def versus(found: Difference) -> str:
    return f"{relation(found)} {evidence(found)}"


def by_group(tests: Mapping[str, Difference]) -> str:
    """A sentence on one comparison, made in each of the groups."""
    if not tests:
        return ""
    (group, test), *rest = tests.items()
    said = f"{relation(test)} on {group} data {evidence(test)}"
    for other, again in rest:
        place = f"on {other} data {evidence(again)}"
        if relation(again) == relation(test):
            said += f" {'and' if test.significant else 'or'} {place}"
        elif again.significant:
            said += f", but {'beats' if again.better else 'loses to'} it {place}"
        else:
            said += f", but the difference is not significant {place}"
    return f"{said}."


def lead(ranking: Ranking) -> str:
    """A clause on who has the best average rank."""
    verb = w.agree(ranking.leaders, "has", "share")
    return f"{names(ranking.leaders)} {verb} the best average rank"


def victories(ranking: Ranking) -> list[str]:
    """A clause for each model that beats another."""
    beaten = {
        model: [m for m in ranking.order if m != model and ranking.pair(model, m).better]
        for model in ranking.order
    }
    return [f"{name(model)} beats {names(losers)}" for model, losers in beaten.items() if losers]


def pace(seconds: float, other: float) -> str:
    """To stand between a verb and the other's name: "3.1 times as fast as"."""
    ratio = max(seconds / other, other / seconds)
    if ratio < 1.1:
        return "about as fast as"
    return f"{times(ratio)} {'as fast as' if seconds < other else 'more slowly than'}"
