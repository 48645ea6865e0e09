"""The limits of the study, the conclusion, and the tables kept for the end."""

import json

from ensembench.analysis.cells import planned_splits
from ensembench.report import wording as w
from ensembench.report.document import Block, Heading
from ensembench.report.experiment import across, problems, sampling, speed
from ensembench.report.paper import findings
from ensembench.report.paper import phrases as p
from ensembench.report.paper.experiments import candidates
from ensembench.report.paper.markup import items, paragraph, when
from ensembench.report.paper.study import Group, Study

_BOOSTERS = ("adaboost", "gradient_boosting", "xgboost", "lightgbm", "rff_boost")


def limits(study: Study) -> p.Blocks:
    facts = study.facts
    fewest = facts["positives"].idxmin()
    group = next(g for g in study.groups.values() if fewest in g.experiment.datasets)
    outer = group.experiment.config["protocol"]["outer"]
    tested = facts.at[fewest, "positives"] * (outer.get("holdout") or 1 / outer["folds"])
    sizes = [
        candidates(g.experiment.config["models"][model])
        for g in study.groups.values()
        for model in g.experiment.models
    ]
    counts = w.listing(
        f"{planned_splits(g.experiment.config)} in the {name} group"
        for name, g in study.groups.items()
    )
    return [
        Heading("Limits of the study", key="limits"),
        items(
            f"""**The datasets are small and well worn.** None has more than {facts["rows"].max():,}
            rows or {facts["features"].max()} features, all are binary, and many have served to
            develop the very methods that we compare. The tests treat them as independent draws
            from the problems of interest, which related tasks are not. The ranking may well change
            on larger data.""",
            f"""**Single scores are noisy.** A score is a mean over few splits ({counts}),
            and a test set of *{fewest}* holds about {w.count(round(tested), "positive")}. The
            standard deviations in the tables describe the spread over splits, and are not
            confidence intervals.""",
            """**The tests are cautious, and the winner is flattered.** Correcting for many pairs
            hides small real differences. Conversely, the best of many models is picked on the test
            scores, so its own score is somewhat optimistic.""",
            f"""**A model is only as good as its grid.** Ours have at most {max(sizes)} points, and
            are not all of one size. {_at_the_edge(study)}""",
            """**The explanations are interpretations.** The scores and tests are measured; the
            reasons that we give agree with them and with theory, but most were not put to an
            experiment of their own.""",
            """**Times compare implementations.** They come from one thread, vary with the CPU, and
            on small data include much fixed overhead. Our RFF solver was optimised for this
            study, while the libraries are general.""",
            when(
                "rff_boost" in study.models,
                """**RFF boosting had a head start.** Its default $lambda$, and the choice to hold
                the phase in line 7, were settled in early trials on some of these same datasets,
                which may flatter it a little.""",
            ),
            _missing(study),
        ),
    ]


def _largest_chosen(study: Study) -> dict[str, float]:
    """By booster: the share of the splits on which tuning took the most rounds on offer."""
    chosen: dict[str, list[bool]] = {}
    for group in study.groups.values():
        rows = group.experiment.rows
        for model in (m for m in _BOOSTERS if group.has(m)):
            offered = group.experiment.config["models"][model]["grid"].get("n_estimators", [])
            params = rows.loc[(rows["model"] == model) & (rows["status"] == "ok"), "params"]
            if len(offered) > 1:
                rounds = (json.loads(text).get("n_estimators") for text in params)
                chosen.setdefault(model, []).extend(n == max(offered) for n in rounds)
    return {model: sum(flags) / len(flags) for model, flags in chosen.items()}


def _at_the_edge(study: Study) -> str:
    shares = _largest_chosen(study)
    said = w.listing(f"{100 * share:.0f}% for {p.name(m)}" for m, share in shares.items())
    return when(
        shares, f"The share of splits on which tuning took the most rounds on offer is {said}."
    ) + when(
        max(shares.values(), default=0) > 1 / 3, " Longer runs might improve some of these scores."
    )


def _missing(study: Study) -> str:
    said = []
    for name, experiment in study.experiments.items():
        absent = [model for model in experiment.config["models"] if model not in experiment.models]
        unrun = len(experiment.config["datasets"]) - len(experiment.datasets)
        gaps = [
            when(absent, f"has no results for {p.names(absent)}"),
            when(unrun, f"leaves out {w.count(unrun, 'dataset')}"),
            when(experiment.gaps, f"has {w.count(len(experiment.gaps), 'cell')} without a score"),
        ]
        if any(gaps):
            said.append(f"The experiment `{name}` {w.listing(filter(None, gaps))}.")
    return when(said, f"**Some results are missing.** {' '.join(said)}")


def conclusion(study: Study) -> p.Blocks:
    return [
        Heading("Conclusion", key="conclusion"),
        paragraph(
            f"""We compared {len(study.models)} models on {len(study.facts)} datasets under one
            protocol, and asked of each difference whether it was more than chance.""",
            *(f"{findings.leader(g)} {_against_single(g)}" for g in study.groups.values()),
        ),
        paragraph(
            findings.combining(study), _what_combining_fixes(study), findings.treatments(study)
        ),
        paragraph(findings.rff_boosting(study), findings.kernel_machines(study)),
        paragraph(
            """For a new dataset of this kind, we would fit a penalised logistic regression first,
            to learn how much there is to gain.""",
            *map(_advice, study.groups.values()),
            _treated_advice(study),
            """Whatever is tried, the comparison needs the same splits for every model, tuning
            inside them, and a test.""",
        ),
        Heading("Perspectives", 3),
        _perspectives(study),
    ]


def _against_single(group: Group) -> str:
    ensembles, singles = group.in_order(ensembles=True), group.in_order(ensembles=False)
    if not (ensembles and singles):
        return ""
    found = group.ranking.pair(ensembles[0], singles[0])
    return f"Taking the best ranked ensemble and single learner, {p.versus(found)}."


def _what_combining_fixes(study: Study) -> str:
    weak = [
        *study.against("bagging", "tree").values(),
        *study.against("adaboost", "stump").values(),
    ]
    stable = study.against("bagging_svm", "svm_linear").values()
    return when(
        weak
        and stable
        and sum(test.better for test in weak) > len(weak) / 2
        and not any(test.worse for test in weak)
        and not any(test.better for test in stable),
        """Combining pays where it repairs a definite fault, the variance of a tree or the bias of a
        stump; we found no such gain for a learner that was already stable.""",
    )


def _advice(group: Group) -> str:
    points = speed.points(group.experiment)
    if points.empty:
        return ""
    best = points["score"].idxmax()
    cheap = points.index[points["score"] >= points.at[best, "score"] - p.POINT][0]
    bargain = when(cheap != best, f", or {p.name(cheap)}, the fastest within a point of it")
    return f"""On {group.name} data we would then try {p.name(best)}, which has the highest mean
        {group.metric}{bargain}."""


def _treated_advice(study: Study) -> str:
    treated, group = study.experiments.get("sampling"), study.groups.get("imbalanced")
    if (
        treated is None
        or group is None
        or set(treated.ranking.scores.index) != set(group.scores.index)
    ):
        return ""
    means, untreated = treated.ranking.scores.mean(), group.scores.mean().max()
    best = treated.contestants[means.idxmax()]
    return when(
        best.strategy != "none" and means.max() > untreated + p.POINT,
        f"""A treatment deserves a try too: {p.name(best.model)} with {p.name(best.strategy)}
        reaches {p.percent(means.max())}, against {p.percent(untreated)}, though as the best of
        {len(means)} pairs it is flattered.""",
    )


def _perspectives(study: Study) -> Block | None:
    mixed = False
    if study.gradient:
        scores = study.gradient.pooled.scores
        gap = scores["rff_boost"] - scores.drop(columns="rff_boost").mean(axis="columns")
        mixed = gap.max() > 2 * p.POINT and gap.min() < -2 * p.POINT
    crowded = any(
        not g.ranking.pair(*g.ranking.order[:2]).significant for g in study.groups.values()
    )
    return items(
        when(
            mixed,
            """**Mix waves and trees.** RFF boosting and the boosted trees win on different
            datasets. A booster that tries both kinds of weak learner at each round could take the
            better of the two, and an $ell_1$ penalty on $bold(omega)$ would let a wave ignore
            features.""",
        ),
        when(
            "rff_boost" in study.models,
            """**Change the loss of RFF boosting.** The logistic loss grows only linearly with a
            mistake. It would need no clipping, and should be less sensitive to noisy labels.""",
        ),
        when(
            "stacking" in study.models,
            """**Stack stronger voters.** Our committee holds only single learners. Adding a forest
            and a booster, or selecting members greedily from all the models that tuning has
            already fitted [@selection], would give the combiner more to work with.""",
        ),
        when(
            "imbalanced" in study.groups,
            """**Start from real costs.** F1 is a stand-in for costs that these datasets do not
            state. With known costs, calibrated probabilities give the best threshold directly
            [@costs]. For the rarest classes, anomaly detection, which models the negatives alone,
            is an alternative that we did not try.""",
        ),
        """**Search wider, on larger data.** Random search [@random-search] with the same budget of
        time for every model would be fairer than small grids, and would let the boosters tune
        their learning rate."""
        + when(
            crowded,
            """ Where our tests leave the leaders undecided, a Bayesian analysis [@bayesian] could
            say whether they are equivalent in practice.""",
        ),
    )


def supplement(study: Study) -> p.Blocks:
    tables = [across.pairwise_table(group.experiment) for group in study.groups.values()]
    tables += [speed.time_table(group.experiment) for group in study.groups.values()][:1]
    if (treated := study.experiments.get("sampling")) and sampling.against_threshold(treated):
        tables.append(sampling.threshold_table(treated))
    if study.gradient:
        tables.append(study.gradient.score_table())
    failures = (problems.failure_table(experiment) for experiment in study.experiments.values())
    tables += [table for table in failures if table]
    return [
        Heading("Supplementary tables"),
        paragraph("""
            These tables hold the details behind [#results]. The scores by every other metric are
            in the web version of this report, and in its folder of LaTeX tables."""),
        *tables,
    ]
