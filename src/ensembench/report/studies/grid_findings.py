"""What a model's grids show across the datasets, in sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ensembench.report import wording as w
from ensembench.report.studies import reasons, words
from ensembench.report.studies.search import Search
from ensembench.report.studies.view import Study

# A training score this far below that of the best candidate is a looser fit.
_LOOSER = 0.005


def ranges(searches: Sequence[Search]) -> Iterator[str]:
    """What happens at each end of each parameter's range."""
    study, model = searches[0].study, searches[0].model
    learning = [search for search in searches if search.learns]
    for name in searches[0].axes if learning else ():
        if searches[0].is_numeric(name):
            yield _course(learning, name)
            for end in ("low", "high"):
                yield from _end_of_range(learning, name, end)
    yield _trade_off(learning)
    yield _collapsed_margins(searches)
    if idle := [s.dataset for s in searches if s.best is not None and not s.learns]:
        yield (
            f"On {w.listing(idle)}, not even the best candidate of {model} is shown to beat always "
            "predicting the larger class."
        )
        if reasons.boosts_stumps(study.models[model]):
            yield study.once(reasons.of_stumps(study, idle))


def choices(searches: Sequence[Search]) -> Iterator[str]:
    """What the simplest candidates save, and where the grid may be too small."""
    study, model = searches[0].study, searches[0].model
    pairs = [
        (s, s.chosen["best"], s.chosen["simplest"])
        for s in searches
        if s.learns and "simplest" in s.chosen
    ]
    saving = [
        (s, best, simplest)
        for s, best, simplest in pairs
        if words.amount(s.sizes[simplest]) != words.amount(s.sizes[best])
    ]
    if saving:
        cuts = w.listing(
            f"from {words.amount(s.sizes[best])} to {words.amount(s.sizes[simplest])} on "
            f"{s.dataset}"
            for s, best, simplest in saving
        )
        cost = max(s.test[best] - s.test[simplest] for s, best, simplest in saving)
        price = f"for at most {w.percent(cost)} points" if cost >= 0.0005 else "at no cost"
        yield (
            f"Taking the simplest candidate instead of the best cuts the {study.unit(model)} "
            f"{cuts}, {price} of {study.metric_title}."
        )
    if pairs and study.unit(model).endswith("vectors"):
        shares = [s.sizes[best] / s.folds[0]["n_train"] for s, best, _ in pairs]
        low, high = words.share(min(shares)), words.share(max(shares))
        kept = low if low == high else f"from {low} to {high}"
        yield (
            f"The best {w.agree(pairs, 'candidate keeps', 'candidates keep')} {kept} of the "
            "training rows."
        )
        if study.use(model) == "rvm":
            yield study.once(reasons.SPARSE)
    at_edge = [
        f"{search.dataset} ({words.settings(search.candidates[search.best], names)})"
        for search in searches
        if search.best is not None and search.learns and (names := _edges(search, search.best))
    ]
    if at_edge:
        yield (
            f"The best lies on the edge of the grid on {w.listing(at_edge)}, so a wider one might "
            "find a higher score."
        )


def mishaps(by_model: Sequence[Sequence[Search]]) -> Iterator[str]:
    """Infeasible candidates, iteration caps and failures."""
    study = by_model[0][0].study
    for on_dataset in zip(*by_model, strict=True):
        if void := sum(int(search.infeasible.sum()) for search in on_dataset):
            yield _infeasible(study, on_dataset, void)
    capped = [
        f"{times:,} of the {sum(len(s.folds) * len(s.candidates) for s in row):,} fits of "
        f"{row[0].model}"
        for row in by_model
        if (times := sum(search.capped_fits for search in row))
    ]
    if capped:
        yield (
            f"The solver reached its iteration cap in {w.listing(capped)}. Those are scored as "
            "they stood, which may understate them."
        )
    for row in by_model:
        if causes := sum((search.failures() for search in row), Counter[str]()):
            yield (
                f"{w.count(causes.total(), 'fit')} of {row[0].model} failed, leaving no score for "
                f"{w.count(sum(int(s.failed.sum()) for s in row), 'candidate')}; most often with "
                f"“{causes.most_common(1)[0][0].rstrip('.')}”."
            )


def _course(searches: Sequence[Search], name: str) -> str:
    """The mean test score along one parameter, the others being at their best."""
    first, values = searches[0], searches[0].ordered(name)
    means = np.mean([search.test[search.profile(name)] for search in searches], axis=0)
    known = np.flatnonzero(~np.isnan(means))
    if len(known) < 2:
        return ""
    low, peak, high = known[0], int(np.nanargmax(means)), known[-1]
    spots = [
        f"{words.share(means[i])} at {words.setting(name, values[i])}"
        for i in dict.fromkeys([low, peak, high])
    ]
    if len(spots) == 3:
        spots[1] = f"peaks at {spots[1].replace(' at ', ' for ')}"
        spots[2] = f"is {spots[2]}"
    if name != next(each for each in first.axes if first.is_numeric(each)):
        return f"Along {words.symbol(name)}, it is {w.listing(spots)}."
    scope = w.listing(search.dataset for search in searches)
    scope = "the datasets" if len(searches) == len(first.study.datasets) > 1 else scope
    scope = f"On {scope}" if len(searches) == 1 else f"Averaged over {scope}"
    others = ", and with the other parameters at their best" if len(first.axes) > 1 else ""
    score = f"test {first.study.metric_title} of {first.model}"
    return f"{scope}{others}, the {score} is {w.listing(spots)}."


def _end_of_range(searches: Sequence[Search], name: str, end: str) -> Iterator[str]:
    study, model, at = searches[0].study, searches[0].model, 0 if end == "low" else -1
    found: dict[str, list[tuple[Search, int]]] = {}
    for search in searches:
        position = search.profile(name)[at]
        if not search.admissible[position] and not np.isnan(search.test[position]):
            looser = search.train[position] < search.train[search.best] - _LOOSER
            verdict = "underfits" if looser else "overfits"
            # The other parameters move too, so this one is blamed only where theory agrees.
            if not reasons.end_of_range(study.use(model), name, end, verdict):
                verdict = "falls short"
            found.setdefault(verdict, []).append((search, position))
    for verdict, cases in found.items():
        where = words.among([search.dataset for search, _ in cases], study.datasets)
        train = np.mean([search.train[position] for search, position in cases])
        test = np.mean([search.test[position] for search, position in cases])
        reason = study.once(reasons.end_of_range(study.use(model), name, end, verdict))
        yield (
            f"At {words.setting(name, searches[0].ordered(name)[at])} the model {verdict} on "
            f"{where} ({words.share(train)} in training, {words.share(test)} in "
            f"test){f': {reason}' if reason else ''}."
        )


def _trade_off(searches: Sequence[Search]) -> str:
    """Whether the widest admissible kernel needs a higher C than others do."""
    leaning = []
    for search in searches:
        if sorted(search.axes) == ["C", "sigma"] and search.study.use(search.model) == "svm_rbf":
            widest = search.admissible & search.where(
                "sigma", search.admissible_values("sigma")[-1]
            )
            if not (widest & search.where("C", search.admissible_values("C")[0])).any():
                leaning.append(search.dataset)
    if not leaning:
        return ""
    return (
        "The two ranges cannot be combined freely: on "
        f"{words.among(leaning, searches[0].study.datasets)} the widest admissible kernel needs "
        "more than the lowest admissible C, because a smoother kernel takes larger coefficients "
        "to make the same turn, and C bounds them."
    )


def _collapsed_margins(searches: Sequence[Search]) -> str:
    if searches[0].study.use(searches[0].model) != "nu_svm" or "nu" not in searches[0].axes:
        return ""
    counts = {
        search.dataset: int(np.sum(1 - search.mean("train_accuracy") > nu + 1e-6))
        for search in searches
        if search.is_numeric("nu") and not search.capped_fits
        for nu in [np.array([each["nu"] for each in search.candidates])]
    }
    listed = w.listing(f"{number} on {dataset}" for dataset, number in counts.items() if number)
    if not listed:
        return ""
    return (
        f"For some candidates ({listed}) the training error exceeds ν, which no solution with a "
        "positive margin allows. There ν asks for fewer errors than the kernel can deliver, the "
        "margin shrinks to within the solver’s tolerance of 0, and the boundary is erratic. So ν "
        "must exceed the error that the data and the kernel impose."
    )


def _infeasible(study: Study, row: Sequence[Search], void: int) -> str:
    about = study.about[row[0].dataset]
    text = f"On {row[0].dataset}, {w.count(void, 'candidate is', 'candidates are')} infeasible"
    if not all(study.use(search.model) == "nu_svm" for search in row if search.infeasible.any()):
        return f"{text}, and not scored."
    limit = 2 * min(about["positives"], about["rows"] - about["positives"]) / about["rows"]
    return (
        f"{text}, and not scored: each class must supply half of the dual weight, so ν cannot "
        f"exceed twice the smaller class’s share of the training rows, about {limit:.2f}."
    )


def _edges(search: Search, position: int) -> list[str]:
    """The parameters in which a candidate is at an end of the grid that could be moved."""
    names = []
    for name in search.axes:
        values, chosen = search.ordered(name), search.candidates[position][name]
        floor = 1 if name in ("degree", "n_estimators", "n_landmarks", "max_depth") else 0
        open_ended = search.is_numeric(name) and len(values) > 2
        if open_ended and (chosen == values[-1] or (chosen == values[0] and chosen != floor)):
            names.append(name)
    return names
