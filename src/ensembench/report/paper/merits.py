"""The advantages and drawbacks of each method: what follows from its form, and what we measured."""

from ensembench.report import wording as w
from ensembench.report.document import Heading
from ensembench.report.paper import phrases as p
from ensembench.report.paper.markup import items, paragraph, when
from ensembench.report.paper.study import Study

# These are properties of the methods, which hold whatever the results are.
_MERITS = (
    (("logistic",), """**Logistic regression** solves a convex problem, returns probabilities, and
        has coefficients that can be read. It cannot represent an interaction or a curved boundary
        unless it is given one as a feature."""),
    (("svm_rbf",), """**The RBF SVM** draws smooth boundaries of any shape from a convex problem. It
        depends on the scaling and on two parameters that must be tuned together, gives no
        probabilities, and scales badly with the number of rows."""),
    (("bagging", "random_forest"), """**Bagging and the random forest** need no scaling and little
        tuning, do not overfit as members are added, and can be fitted in parallel. They give up
        the readability of one tree, and leave its bias as it was."""),
    (("adaboost",), """**AdaBoost** on stumps has one parameter and selects features as it goes. It
        is additive in the features, and its exponential loss gives ever more weight to rows that
        are mislabelled."""),
    (("stacking",), """**Stacking** draws on models of different kinds and adapts the mixture to
        the data. It must fit and keep all of them, needs a level of cross-validation of its own,
        and cannot make up for a weakness that they share."""),
    (("gradient_boosting", "xgboost", "lightgbm"), """**Boosted trees** capture thresholds and
        interactions, and are indifferent to the scale of the features. Their rounds are
        sequential, and depth, rate and number of rounds must be balanced against overfitting."""),
    (("rff_boost",), """**RFF boosting** gives a smooth model of $T (d + 2)$ numbers, in a time
        linear in the rows. Like the SVM it needs scaled features and a suitable width; its
        problems are not convex, so the result depends on the draws; and its waves are periodic, so
        it should not be trusted far from the data."""),
    (("balanced_forest", "balanced_bagging", "rusboost", "easy_ensemble"), """**The undersampling
        ensembles** train each member on few rows and still use many of the negatives overall.
        Their scores overstate the probability of the rare class, so they suit tasks where a miss
        costs more than a false alarm."""),
)  # fmt: skip


def merits(study: Study) -> p.Blocks:
    entries = [
        f"{said} {measured}" for models, said in _MERITS if (measured := _measured(study, models))
    ]
    if not entries:
        return []
    sizes = w.listing(
        f"{len(group.ranking.order)} models in the {name} group"
        for name, group in study.groups.items()
    )
    return [
        Heading("Advantages and drawbacks of each method", 2, "merits"),
        paragraph(f"""
            A score is one reason among several to choose a method. Here are the others, each beside
            the method’s place by average rank, out of {sizes}."""),
        items(*entries),
    ]


def _measured(study: Study, models: tuple[str, ...]) -> str:
    places = []
    for name, group in study.groups.items():
        found = [
            when(len(models) > 1, f"{p.name(model)} ") + _ordinal(group.place(model))
            for model in group.ranking.order
            if model in models
        ]
        if found:
            places.append(f"{w.listing(found)} on {name} data")
    return when(places, f"*Places: {'; '.join(places)}.*")


def _ordinal(place: int) -> str:
    endings = {} if 10 < place < 20 else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{endings.get(place % 10, 'th')}"
