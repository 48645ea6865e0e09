"""Does combining help? Bagging, boosting and stacking, each against what it is made of."""

from ensembench.report import wording as w
from ensembench.report.document import Heading, Paragraph
from ensembench.report.experiment.combining import combining_table
from ensembench.report.paper import phrases as p
from ensembench.report.paper.markup import paragraph, when
from ensembench.report.paper.study import Study

_TREE_BOOSTERS = ("gradient_boosting", "xgboost", "lightgbm")


def combining(study: Study) -> p.Blocks:
    tables = [combining_table(g.experiment) for g in study.groups.values() if g.combining]
    if not tables:
        return []
    return [
        Heading("Does combining help?", 2, "combining"),
        paragraph(f"""
            An ensemble may rank well only because its members suit the data. To isolate the effect
            of combining, {w.listing(f"[#{table.key}]" for table in tables)}
            {w.agree(tables, "sets", "set")} each ensemble against a single learner of its own kind,
            tuned in the same way."""),
        _bagging(study),
        _boosting(study),
        _committees(study),
        *tables,
    ]


def _bagging(study: Study) -> Paragraph | None:
    trees, svms = study.against("bagging", "tree"), study.against("bagging_svm", "svm_linear")
    forests = study.against("random_forest", "tree")
    if not (trees or svms or forests):
        return None
    as_predicted = (
        any(test.better for test in trees.values())
        and not any(test.worse for test in trees.values())
        and svms
        and not any(test.better or test.mean > p.POINT for test in svms.values())
    )
    further = [n for n in forests if n in trees and forests[n].mean > trees[n].mean + p.POINT / 2]
    timid = "imbalanced" in forests and forests["imbalanced"].mean < p.POINT
    if timid and (group := study.groups["imbalanced"]).has("random_forest", "tree"):
        recall, precision = (group.table(m).mean() for m in ("recall", "precision"))
        timid = recall["random_forest"] < recall["tree"]
        timid &= precision["random_forest"] > precision["tree"]
    else:
        timid = False
    return paragraph(
        "**Bagging.**",
        p.by_group(trees),
        p.by_group(svms),
        when(
            as_predicted,
            """This contrast is what [#eq-bagging] predicts. A tree changes a great deal from one
            bootstrap sample to the next, so there is much variance to average away; a penalised
            hyperplane hardly moves, and the mean of many copies is the same hyperplane.""",
        ),
        p.by_group(forests),
        when(
            further,
            f"""On the {w.listing(further)} data, the forest’s mean gain is larger than that of
            bagging, as one expects of less correlated trees.""",
        ),
        when(
            timid,
            """With a rare class the forest has a higher precision than the tree but a lower recall:
            a positive needs the support of half the trees, and an isolated one seldom gets it.""",
        ),
    )


def _boosting(study: Study) -> Paragraph | None:
    stumps = study.against("adaboost", "stump")
    trees = [test for m in _TREE_BOOSTERS for test in study.against(m, "tree").values()]
    if not (stumps or trees):
        return None
    means = [test.mean for test in trees] or [0.0]
    worse = sum(test.worse for test in trees)
    return paragraph(
        "**Boosting.**",
        p.by_group(stumps),
        when(
            stumps and all(test.better for test in stumps.values()),
            """A stump sees one feature and is mostly bias, which is what boosting removes. But a
            weak baseline makes a gain easy, and a sum of stumps is still additive in the features,
            blind to their interactions.""",
        ),
        when(
            len(trees) > 1,
            f"""A tuned tree is a harder test. Against it, the mean differences of the gradient
            boosted trees run from {w.points(min(means))} to {w.points(max(means))} points, and the
            booster is significantly better in
            {p.share(sum(test.better for test in trees), len(trees), "comparisons")}"""
            + when(worse, f" and significantly worse in {worse}")
            + ".",
        ),
    )


def _committees(study: Study) -> Paragraph | None:
    learned, oracle = study.against("stacking", "voting"), study.against("stacking", "best voter")
    vote = study.against("voting", "best voter")
    if not (learned or oracle or vote):
        return None
    insured = [
        name
        for name, group in study.groups.items()
        if name in oracle and not oracle[name].better and _above_its_voters(study, name)
    ]
    return paragraph(
        "**Voting and stacking.**",
        when(learned, "Is it worth learning the combination?"),
        p.by_group(learned),
        when(
            any(test.better for test in learned.values())
            and not any(test.worse for test in learned.values()),
            """A vote gives a poor voter the same say as a good one, whereas the combiner can weigh
            them anew for each dataset, and sees how confident they are.""",
        ),
        when(
            oracle or vote,
            """The sternest baseline is the best voter on each dataset, picked after seeing the test
            scores, which no user can do.""",
        ),
        p.by_group(vote),
        p.by_group(oracle),
        when(
            insured,
            f"""On the {w.listing(insured)} data, stacking nevertheless has a better average rank
            than each of its voters. Its merit there is not to surpass the best of them, but to
            spare us from knowing which that is.""",
        ),
    )


def _above_its_voters(study: Study, name: str) -> bool:
    group = study.groups[name]
    voters = group.experiment.about["stacking"]["voters"]
    return group.has("stacking", *voters) and all(
        group.place("stacking") < group.place(voter) for voter in voters
    )
