"""What is said of both groups alike: the ranking, and the six methods that the brief asks for."""

from ensembench.analysis.ranks import ALPHA
from ensembench.report import ranks
from ensembench.report import wording as w
from ensembench.report.document import Paragraph
from ensembench.report.experiment import across, scores
from ensembench.report.paper import phrases as p
from ensembench.report.paper.markup import paragraph, when
from ensembench.report.paper.study import Group

_MOST_NAMES = 6


def how_to_read() -> Paragraph | None:
    return paragraph("""
        Scores are percentages, and their differences are in points. A comparison is followed by
        its mean difference, the datasets won, tied and lost, and its p-value after Holm’s
        correction. We write that one model *beats* or *loses to* another only when the difference
        is significant at 5%. Where it is not, the data do not decide: the models have not been
        shown to be equal.""")


def ranking(group: Group) -> p.Blocks:
    experiment = group.experiment
    table, diagram = (
        scores.table_key(experiment, "scores", experiment.metric),
        across.diagram(experiment),
    )
    return [
        paragraph(
            f"""[#{table}] gives the test {group.metric} of every model on every dataset, and
            [#{diagram.key}] sums it up.""",
            _order(group),
            _pairs(group),
            ranks.left_out_sentence(group.ranking),
        ),
        diagram,
        _reliability(group),
        _required(group),
    ]


def _order(group: Group) -> str:
    found, means = group.ranking, group.scores.mean()
    assert found.friedman is not None
    test = f"Friedman’s {ranks.friedman_numbers(found.friedman)}"
    opening = (
        f"The {len(found.order)} models differ by more than chance ({test})."
        if found.friedman.p < ALPHA
        else f"""The ranks of the {len(found.order)} models do not differ significantly ({test}),
        so their order may be an accident of these datasets."""
    )
    following = found.order[len(found.leaders) :][:3]
    followers = w.listing(f"{p.name(m)} ({found.average_ranks[m]:.2f})" for m in following)
    best = means.idxmax()
    return f"""{opening} Among them, {p.lead(found)},
        {found.average_ranks.iloc[0]:.2f}{when(followers, f", followed by {followers}")}. The
        highest mean {group.metric} is {p.percent(means[best])}, for {p.name(best)}."""


def _pairs(group: Group) -> str:
    found = group.ranking
    if not found.can_reject:
        return "With so few datasets, no test among all the pairs could be significant."
    first, *others = found.order
    tests = [found.pair(first, other) for other in others]
    close = [test.second for test in tests if not test.significant]
    lost = [test.second for test in tests if test.worse]
    won = [test.second for test in tests if test.better]
    beaten = f"is significantly better than {p.share(len(won), len(tests), 'others')}"
    if 0 < len(won) <= _MOST_NAMES and close:
        beaten = f"beats only {p.names(won)}"
    return " ".join(
        [
            f"""With all {len(found.pairs)} pairs tested, {p.name(first)}
            {beaten}{when(lost, f", and loses to {p.names(lost)}")}.""",
            when(
                0 < len(close) <= _MOST_NAMES,
                f"It cannot be told apart from {p.names(close, 'or')}.",
            ),
            when(len(close) > 1, "The top of the ranking is thus a crowd rather than a winner."),
        ]
    )


def _winners(group: Group) -> str:
    places = group.ranking.ranks
    firsts = places.eq(places.min(axis="columns"), axis="index").sum()
    return when(
        firsts.max() <= len(places) / 2,
        f"""The best model depends on the dataset: {p.number((firsts > 0).sum())} models come first
        somewhere, alone or tied, and none on more than {p.number(firsts.max())} datasets.""",
    )


def _reliability(group: Group) -> Paragraph | None:
    """Ranks ignore the size of a defeat."""
    first = group.ranking.order[0]
    shortfall = group.scores.rsub(group.scores.max(axis="columns"), axis="index")
    worst = shortfall.max()
    safest = worst.idxmin()
    return paragraph(
        _winners(group),
        when(
            worst[first] > worst[safest] + p.POINT,
            f"""Ranks do not show the size of a defeat: {p.name(first)} is {p.size(worst[first])}
            behind the best model on *{shortfall[first].idxmax()}*, whereas {p.name(safest)}, the
            safest choice in this sense, is at most {p.size(worst[safest])} behind on any
            dataset.""",
        ),
        when(
            group.ranking.leaders == group.in_order(ensembles=False)[:1]
            and group.in_order(ensembles=True),
            """The best ranked model, finally, is no ensemble at all. On data of this size, one
            well-tuned learner is a baseline that combining cannot be assumed to improve on.""",
        ),
    )


def _required(group: Group) -> Paragraph | None:
    if (found := group.required) is None:
        return None
    means = found.scores.mean()
    order = w.listing(
        f"{p.name(model)} ({rank:.2f}; {p.percent(means[model])})"
        for model, rank in found.average_ranks.items()
    )
    victories = p.victories(found)
    open_pairs = sum(not pair.significant for pair in found.pairs)
    return paragraph(
        f"""The six methods that the course asks to compare, with their average rank among
        themselves and their mean {group.metric}, come in this order: {order}.""",
        f"""As they were named beforehand, their {len(found.pairs)} pairs can be tested as a family
        of their own, with more power.""",
        f"In it, {'; '.join(victories)}."
        if victories
        else "Even so, no pair differs significantly.",
        when(victories and open_pairs, "No other pair differs significantly."),
    )
