"""Score against time. Times are CPU seconds on one thread."""

import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.diagram import wrapped
from ensembench.report.document import FULL_WIDTH, Cell, Column, Figure, Table
from ensembench.report.experiment.view import Experiment

_STAGES = {"search_seconds": "Tuning", "fit_seconds": "Final fit", "predict_seconds": "Prediction"}
_LEGEND_ROWS = 26


def points(experiment: Experiment) -> pd.DataFrame:
    """Mean `score` and fit `seconds` by contestant, the fastest first.

    The majority class is left out: it fits nothing, and would squeeze the others into a corner.
    """
    table = pd.DataFrame(
        {"score": experiment.ranking.scores.mean(), "seconds": experiment.seconds()}
    )
    idle = experiment.models_using("majority")
    learners = [name for name in table.index if experiment.contestants[name].model not in idle]
    return table.loc[learners].dropna().sort_values(["seconds", "score"], ascending=[True, False])


def frontier(experiment: Experiment) -> pd.DataFrame:
    """The `points` that score higher than every faster one."""
    table = points(experiment)
    return table[~(table["score"] <= table["score"].cummax().shift())]


def _averaged(experiment: Experiment) -> str:
    if experiment.single:
        return f"means over {experiment.splits_text}"
    return f"geometric means over {w.count(len(experiment.ranking.scores), 'dataset')}"


def time_table(experiment: Experiment) -> Table:
    seconds = [experiment.seconds(stage) for stage in _STAGES]
    ranked = experiment.ranking.scores
    means, sizes = ranked.mean(), experiment.cells("complexity").mean.loc[ranked.index].mean()
    rows = []
    for name in experiment.ranking.order:
        counted = experiment.about[experiment.contestants[name].model]["complexity"]
        known = counted and pd.notna(sizes[name])
        rows.append(
            [
                Cell(name),
                Cell(w.percent(means[name]), sort=means[name]),
                *(Cell(w.significant_digits(1000 * s[name], 2), sort=s[name]) for s in seconds),
                Cell(f"{sizes[name]:,.0f} {counted}", sort=sizes[name]) if known else Cell(""),
            ]
        )
    headers = [w.capital(experiment.metric_title), *_STAGES.values()]
    return Table(
        experiment.key("times"),
        f"Mean {experiment.metric_title} (%), and CPU milliseconds for one split on one thread "
        f"({_averaged(experiment)}).",
        [Column("Model", "left"), *map(Column, headers), Column("Mean size", "left")],
        rows,
        note="The time for tuning depends on the size of the grid.",
    )


def time_figure(experiment: Experiment) -> Figure:
    """For an experiment that has `points`."""
    table, front = points(experiment), frontier(experiment)
    drawn = [experiment.contestants[n] for n in table.sort_values("score", ascending=False).index]
    models = list(dict.fromkeys(contestant.model for contestant in drawn))
    looks = {model: experiment.styles[model] for model in models}
    markers = {}
    if len(experiment.strategies) > 1 and len(models) <= len(style.PALETTE):
        markers = dict(zip(experiment.strategies, style.MARKERS, strict=False))
        if len({look["color"] for look in looks.values()}) < len(models):
            looks = {m: {"color": c} for m, c in zip(sorted(models), style.PALETTE, strict=False)}
        looks = {model: {**look, "marker": "s"} for model, look in looks.items()}
    keys = [*looks.items(), *((s, {"color": style.GREY, "marker": m}) for s, m in markers.items())]
    labels = [wrapped(label) for label, _ in keys]
    lines = sum(label.count("\n") + 1 for label in labels)
    columns = 1 if lines <= _LEGEND_ROWS else 2

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.step(
            front["seconds"], 100 * front["score"], "--", where="post", color=style.GREY, lw=0.7
        )
        for contestant in reversed(drawn):
            look = dict(looks[contestant.model])
            look["marker"] = markers.get(contestant.strategy, look["marker"])
            score, seconds = table.loc[contestant.name]
            axes.plot(seconds, 100 * score, ms=6.5, mec="white", mew=0.4, **look)
        axes.set(xscale="log", xlabel="Final fit (CPU seconds)")
        axes.set_ylabel(f"Mean test {experiment.metric_title} (%)")
        axes.grid()
        handles = [Line2D([], [], linestyle="", ms=5, **look) for _, look in keys]
        if markers:
            # Markers stand for strategies here, so a model is a bar of its colour.
            for bar in handles[: len(models)]:
                bar.set(marker="_", ms=9, mew=3)
        canvas.legend(
            handles,
            labels,
            loc="outside right upper",
            ncols=columns,
            labelspacing=0.35,
            handletextpad=0.2,
        )

    caption = (
        f"Score against the time of one fit ({_averaged(experiment)}, one thread). The dashed "
        "line joins the models that score higher than every faster one."
    )
    if experiment.models_using("majority"):
        caption += " The majority class is not drawn."
    height = min(8.3, max(2.7, 0.3 + 0.14 * lines / columns))
    return Figure(experiment.key("time"), caption, draw, (FULL_WIDTH, height))


def findings(experiment: Experiment) -> str:
    table = points(experiment)
    if len(table) < 2:
        return ""
    seconds, front = table["seconds"], list(frontier(experiment).index)
    text = (
        f"One fit takes from {w.duration(seconds.iloc[0])} ({seconds.index[0]}) to "
        f"{w.duration(seconds.iloc[-1])} ({seconds.index[-1]})."
    )
    if len(front) == 1:
        return f"{text} None of the slower models has a higher mean score than the fastest."
    return w.sentences(
        text,
        f"From fastest to slowest, {w.listing(front)} each have a higher mean score than every "
        "faster model.",
        _cheaper_rival(experiment, seconds, front[-1]),
    )


def _cheaper_rival(experiment: Experiment, seconds: pd.Series, best: str) -> str:
    if not experiment.single:
        return ""
    close = experiment.cells().close_to_best(experiment.datasets[0])
    rival = next((name for name in seconds.index if name in close), None)
    if rival is None or seconds[best] < 2 * seconds[rival]:
        return ""
    ratio = w.significant_digits(seconds[best] / seconds[rival], 2)
    return (
        f"Of the models that are not significantly worse than the best, the fastest is {rival}, "
        f"which fits {ratio} times as fast as {best}."
    )
