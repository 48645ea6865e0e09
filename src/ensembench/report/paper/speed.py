"""Time: as the experiments recorded it, and as the benchmarks measured it."""

import json
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

from ensembench.core.errors import InputError
from ensembench.core.files import check_format
from ensembench.report import names
from ensembench.report import wording as w
from ensembench.report.document import Column, Heading, Paragraph, Table
from ensembench.report.experiment import speed, view
from ensembench.report.paper import phrases as p
from ensembench.report.paper.markup import paragraph, text, when
from ensembench.report.paper.study import Group, Study

_OURS = "RFF boosting"


def speed_section(study: Study) -> p.Blocks:
    group = next(iter(study.groups.values()))
    blocks = [*_trade_off(group), *_gradient(study), *_benchmarks(study.results_dir)]
    return [Heading("Speed", 2, "speed"), *blocks] if blocks else []


def _trade_off(group: Group) -> p.Blocks:
    points = speed.points(group.experiment)
    if len(points) < 2:
        return []
    figure, seconds = speed.time_figure(group.experiment), points["seconds"]
    best = points["score"].idxmax()
    cheap = points.index[points["score"] >= points.at[best, "score"] - p.POINT][0]
    bargain = ""
    if seconds[best] >= 2 * seconds[cheap]:
        bargain = f"""Within one point of it, {p.name(cheap)} fits
            {p.pace(seconds[cheap], seconds[best])} {p.name(best)}: the last point of
            {group.metric} is the expensive one."""
    tuning = group.experiment.seconds("search_seconds")[points.index]
    return [
        paragraph(
            f"""[#{figure.key}] sets score against time on the {group.name} group. As a geometric
            mean over the datasets, the final fit takes from {w.duration(seconds.iloc[0])} for
            {p.name(seconds.index[0])} to {w.duration(seconds.iloc[-1])} for
            {p.name(seconds.index[-1])}. The highest mean {group.metric}, that of {p.name(best)},
            costs {w.duration(seconds[best])}.""",
            bargain,
            _floor(group),
            f"""Tuning multiplies these times by the folds and the grid, up to
            {w.duration(tuning.max())} a split for {p.name(tuning.idxmax())}.""",
            when(
                "stacking" in (tuning.idxmax(), seconds.index[-1]),
                "Stacking is dear because it fits every voter six times, once for each of its "
                "own folds and once on all the rows.",
            ),
        ),
        figure,
    ]


def _floor(group: Group) -> str:
    if not group.has("majority"):
        return ""
    floor = w.duration(group.experiment.seconds()["majority"])
    return f"""All times include the preprocessing, which narrows the gaps between the fastest
        models: even the majority rule takes {floor}."""


def _gradient(study: Study) -> p.Blocks:
    if (methods := study.gradient) is None:
        return []
    table, figure = methods.seconds(), methods.time_figure()
    means = view.geometric_mean(table).sort_values()
    said = w.listing(f"{w.duration(seconds)} for {p.name(m)}" for m, seconds in means.items())
    fastest = int((table.idxmin(axis="columns") == "rff_boost").sum())
    return [
        paragraph(
            f"""Among the gradient methods ([#{figure.key}]), one fit takes {said}. RFF boosting is
            the fastest of the four on {p.share(fastest, len(table), "datasets")}.""",
            when(
                means.index[-1] == "gradient_boosting",
                "The histograms of XGBoost and LightGBM spare them the sorting that slows "
                "scikit-learn’s trees.",
            ),
            when(
                means.index[0] == "rff_boost",
                "A round of RFF boosting is a few passes of plain arithmetic over the table, with "
                "nothing to sort or to bin.",
            ),
            _svm_against_rff(study),
        ),
        figure,
    ]


def _svm_against_rff(study: Study) -> str:
    if not all(group.has("svm_rbf", "rff_boost") for group in study.groups.values()):
        return ""
    ratios: dict[str, float] = {}
    for group in study.groups.values():
        seconds = group.table("fit_seconds").clip(lower=1e-5)
        ratios |= (seconds["svm_rbf"] / seconds["rff_boost"]).dropna().to_dict()
    by_size = sorted(ratios, key=lambda dataset: study.facts.at[dataset, "rows"])
    quarter = len(by_size) // 4
    if not quarter:
        return ""
    small, large = (
        geometric_mean(ratios[d] for d in part) for part in (by_size[:quarter], by_size[-quarter:])
    )
    return f"""Against the exact kernel machine, RFF boosting fits {p.pace(1, small)} the RBF SVM on
        the {p.number(quarter)} smallest datasets, and {p.pace(1, large)} it on the
        {p.number(quarter)} largest.""" + when(
        large > 1.5 * small, " Its cost is linear in the number of rows, and the SVM’s is not."
    )


def _load(path: Path) -> list[dict[str, Any]]:
    if not path.is_file():
        return []
    try:
        stored = json.loads(path.read_bytes())
        check_format(stored["format"], path)
        return list(stored["rows"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Delete it, or measure again.") from error


def _benchmarks(results_dir: Path) -> p.Blocks:
    """The fit of RFF boosting beside its peers', all with the same number of rounds."""
    rows = [row for row in _load(results_dir / "benchmarks.json") if row["benchmark"] == "rff_fit"]
    seconds: dict[str, dict[str, float]] = {}
    scores: dict[str, dict[str, float]] = {}
    for case in (case for row in rows for case in row["cases"]):
        seconds.setdefault(case["name"], {}).update(case["seconds"])
        scores.setdefault(case["name"], {}).update(case["scores"])
    contenders = [
        name
        for name in next(iter(seconds.values()), {})
        if all(seconds[case].get(name) and scores[case].get(name) is not None for case in seconds)
    ]
    if _OURS not in contenders or len(contenders) < 2:
        return []
    table = Table(
        names.key("paper", "benchmark"),
        f"{rows[0]['what']}: milliseconds, with the {rows[0]['score_name']} in brackets.",
        [Column("Data", "left"), *map(Column, contenders)],
        [
            [case]
            + [
                f"{w.significant_digits(1000 * seconds[case][c], 2)} ({w.fixed(scores[case][c])})"
                for c in contenders
            ]
            for case in seconds
        ],
        note=rows[0]["method"],
    )

    def against(peer: str) -> str:
        ratio = geometric_mean(times[peer] / times[_OURS] for times in seconds.values())
        gap = fmean(each[_OURS] - each[peer] for each in scores.values())
        rival = "the reference solver" if "SciPy" in peer else peer
        return f"{p.pace(1, ratio)} {rival} (mean accuracy {w.fixed(gap, sign='+')}\xa0points)"

    slower = [case for case, times in seconds.items() if min(times.values()) < times[_OURS]]
    opening = text(f"""
        The times above mix the speed of a method with the size that its tuning chose.
        [#{table.key}] fixes the number of rounds, and adds larger data.""")
    said = w.sentences(
        " As a geometric mean, the compiled solver of RFF boosting fits "
        f"{w.listing(against(peer) for peer in contenders if peer != _OURS)}.",
        when(slower, f"It is not the fastest on {'; '.join(slower)}."),
    )
    return [Paragraph([opening, said]), table]
