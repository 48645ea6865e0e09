"""The main findings, a sentence or two each, for the abstract and the conclusion."""

from ensembench.report import wording as w
from ensembench.report.experiment import sampling
from ensembench.report.experiment.view import geometric_mean
from ensembench.report.paper import phrases as p
from ensembench.report.paper.markup import when
from ensembench.report.paper.study import Group, Study

# Ensembles that differ from their member only by combining: none resamples the classes.
OWN_MEMBER = (
    ("bagging", "tree"),
    ("random_forest", "tree"),
    ("gradient_boosting", "tree"),
    ("xgboost", "tree"),
    ("lightgbm", "tree"),
    ("adaboost", "stump"),
    ("bagging_svm", "svm_linear"),
)


_PLACES = ("first", "second", "third", "last")


def leader(group: Group) -> str:
    ranking = group.ranking
    first, *others = ranking.order
    close = sum(not ranking.pair(first, other).significant for other in others)
    subject = "it" if len(ranking.leaders) == 1 else p.name(first)
    verdict = (
        f"but {subject} is not significantly different from {p.share(close, len(others), 'others')}"
        if close
        else f"and {subject} differs significantly from every other model"
    )
    return f"""On the {len(group.scores)} {group.name} datasets, {p.lead(ranking)} by
        {group.metric}, {verdict}."""


def combining(study: Study) -> str:
    tests = [test for pair in OWN_MEMBER for test in study.against(*pair).values()]
    if not tests:
        return ""
    worse = sum(test.worse for test in tests)
    stacks = study.against("stacking", "best voter").values()
    better = p.share(sum(test.better for test in tests), len(tests), "comparisons")
    return (
        f"An ensemble is significantly better than its own single learner in {better}"
        + when(worse, f" and significantly worse in {worse}")
        + when(
            stacks and not any(test.better for test in stacks),
            "; stacking is not significantly better than its best voter, picked with hindsight",
        )
        + "."
    )


def treatments(study: Study) -> str:
    if "sampling" not in study.experiments:
        return ""
    experiment = study.experiments["sampling"]
    gains = [test for test in sampling.gains(experiment).values() if test.n > 1]
    rivals = [test for test in sampling.against_threshold(experiment).values() if test.n > 1]
    if not gains:
        return ""
    helped = p.share(sum(test.better for test in gains), len(gains), "cases")
    resampled = p.share(sum(test.better for test in rivals), len(rivals), "cases")
    clause = f", and resampling is significantly better than moving the threshold in {resampled}"
    return f"""Treating the imbalance raises {experiment.metric_title} significantly in
        {helped}{when(rivals, clause)}."""


def rff_boosting(study: Study) -> str:
    if study.gradient is None:
        return ""
    pooled = study.gradient.pooled
    place = int(pooled.average_ranks.rank(method="min")["rff_boost"])
    tests = [pooled.pair("rff_boost", other) for other in pooled.order if other != "rff_boost"]
    won, lost = [t.second for t in tests if t.better], [t.second for t in tests if t.worse]
    verdicts = [when(won, f"beats {p.names(won)}"), when(lost, f"loses to {p.names(lost)}")]
    verdict = " and ".join(filter(None, verdicts)) or "differs significantly from none of them"
    seconds = geometric_mean(study.gradient.seconds())
    rival = seconds.drop("rff_boost").idxmin()
    svm = [group for group, test in study.against("rff_boost", "svm_rbf").items() if test.worse]
    return f"""Boosting of random Fourier features (RFF) ranks {_PLACES[place - 1]} of the four gradient
        methods and {verdict}; it fits {p.pace(seconds["rff_boost"], seconds[rival])}
        {p.name(rival)}, the fastest of the other three.""" + when(
        svm, f" On {w.listing(svm)} data, RFF boosting loses to the RBF SVM, which it approximates."
    )
