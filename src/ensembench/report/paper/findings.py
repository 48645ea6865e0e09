"""The main findings, a sentence or two each, for the abstract and the conclusion."""

from ensembench.report import wording as w
from ensembench.report.experiment import sampling
from ensembench.report.experiment.view import geometric_mean
from ensembench.report.paper import phrases as p
from ensembench.report.paper.markup import when
from ensembench.report.paper.study import Group, Study
from ensembench.report.studies import view as studies
from ensembench.storage.studies import read_studies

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
    rest = p.share(close, len(others), "others")
    verdict = (
        f"but tests of all the pairs cannot separate {subject} from {rest}"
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
    pace = p.pace(seconds["rff_boost"], seconds[rival])
    return w.sentences(
        f"""Boosting of random Fourier features (RFF) ranks {_PLACES[place - 1]} of the four
        gradient methods and {verdict}; it fits {pace} {p.name(rival)}, the fastest of the other
        three.""",
        when(
            svm, f"In a planned test on {w.listing(svm)} data, RFF boosting loses to the RBF SVM."
        ),
    )


def kernel_machines(study: Study) -> str:
    """From the study that compares the practical's methods."""
    if "kernel_study" not in study.illustrations:
        return ""
    stored = read_studies(study.illustrations["kernel_study"].folder).get("methods")
    if stored is None or not {"C-SVM", "RVM", "AdaBoost"} <= set(stored.heading["models"]):
        return ""
    plane = studies.Study("kernel_study", stored, set())
    records = {d: {m: plane.find(dataset=d, model=m) for m in plane.models} for d in plane.datasets}
    score, size = (studies.cells(records, column).mean for column in ("accuracy", "complexity"))
    if score.isna().any(axis=None):
        return ""
    behind = score["C-SVM"] - score["AdaBoost"]
    return f"""In the plane, the RVM reaches a mean accuracy of {p.percent(score["RVM"].mean())}
        with {size["RVM"].mean():.0f} vectors, and the C-SVM {p.percent(score["C-SVM"].mean())} with
        {size["C-SVM"].mean():.0f}.""" + when(
        behind.max() > 10 * p.POINT,
        f""" AdaBoost falls as much as {p.size(behind.max())} short of the C-SVM, for no sum of
        stumps can express an interaction.""",
    )
