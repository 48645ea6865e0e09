"""Score against time. Times are CPU seconds on one thread."""

import pandas as pd
from matplotlib.figure import Figure as Canvas

from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.diagram import legend, legend_height
from ensembench.report.document import FULL_WIDTH, Cell, Column, Figure, Table
from ensembench.report.experiment.view import ExperimentView

_STAGES = {
    "search_seconds": "Tuning",
    "fit_seconds": "Final fit",
    "predict_seconds": "Prediction",
    "total_seconds": "In all",
}


def points(view: ExperimentView) -> pd.DataFrame:
    """Mean `score` and fit `seconds` by method, the fastest first.

    The baseline is left out: it fits nothing, and would squeeze the others into a corner.
    """
    table = pd.DataFrame({"score": view.means(), "seconds": view.seconds()})
    table = table.loc[view.ranking.scores.columns]
    idle = view.models_using(view.results.task_type.baseline)
    learners = [name for name in table.index if view.methods[name].model not in idle]
    return table.loc[learners].dropna().sort_values("seconds", kind="stable")


def pareto_front(seconds: pd.Series, merits: pd.Series) -> pd.Index:
    """Those with a higher merit than every one that is as fast or faster, the fastest first."""
    table = pd.DataFrame({"seconds": seconds, "merit": merits}).dropna()
    merits = table.sort_values(["seconds", "merit"], ascending=[True, False])["merit"]
    return merits.index[~(merits <= merits.cummax().shift())]


def frontier(view: ExperimentView) -> pd.DataFrame:
    """The `points` that score better than every faster one."""
    table = points(view)
    return table.loc[pareto_front(table["seconds"], view.cells().sign * table["score"])]


def _averaged(view: ExperimentView) -> str:
    if view.single:
        return f"means over {view.splits_text}"
    return f"geometric means over {w.count(len(view.ranking.scores), 'dataset')}"


def time_table(view: ExperimentView) -> Table:
    seconds = [view.seconds(stage) for stage in _STAGES]
    ranked, scale = view.ranking.scores, view.mean_scale()
    means, sizes = view.means(), view.cells("complexity").mean.loc[ranked.index].mean()
    rows = []
    for name in view.ranking.order:
        counted = view.about[view.methods[name].model].get("complexity")
        known = counted and pd.notna(sizes[name])
        rows.append(
            [
                Cell(name),
                Cell(scale.score(means[name]), sort=means[name]),
                *(
                    view.time_cell(name, s[name], w.significant_digits(1000 * s[name], 2))
                    for s in seconds
                ),
                Cell(f"{sizes[name]:,.0f} {counted}", sort=sizes[name]) if known else Cell(""),
            ]
        )
    headers = [scale.heading, *_STAGES.values()]
    note = "The time for tuning depends on the number of candidates."
    if not view.results.budget.empty:
        note += " A search’s final fit is the part of its time that made the chosen trial’s model."
    return Table(
        view.key("times"),
        f"Mean {scale.label}, and CPU milliseconds for one split on one thread "
        f"({_averaged(view)}).",
        [Column("Model", "left"), *map(Column, headers), Column("Mean size", "left")],
        rows,
        note=w.sentences(note, view.cpu_note(marked=True)),
    )


def time_figure(view: ExperimentView) -> Figure:
    """For an experiment that has `points`."""
    table, front, scale = points(view), frontier(view), view.mean_scale()
    drawn = [
        view.methods[n]
        for n in table.sort_values("score", ascending=scale.metric.lower_is_better).index
    ]
    models = list(dict.fromkeys(method.model for method in drawn))
    looks = {model: view.styles[model] for model in models}
    markers = {}
    if len(view.strategies) > 1 and len(models) <= len(style.PALETTE):
        markers = dict(zip(view.strategies, style.MARKERS, strict=False))
        if len({look["color"] for look in looks.values()}) < len(models):
            looks = {m: {"color": c} for m, c in zip(sorted(models), style.PALETTE, strict=False)}
    # Where markers stand for strategies, a model is a bar of its colour.
    bar = {"marker": "_", "ms": 9, "mew": 3} if markers else {}
    of_models = {view.shown(model): {**look, **bar} for model, look in looks.items()}
    of_strategies = {s: {"color": style.GREY, "marker": marker} for s, marker in markers.items()}

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.step(
            front["seconds"],
            scale.factor * front["score"],
            "--",
            where="post",
            color=style.GREY,
            lw=0.7,
        )
        for method in reversed(drawn):
            look = dict(looks[method.model])
            look["marker"] = markers.get(method.strategy) or look["marker"]
            score, seconds = table.loc[method.name]
            axes.plot(seconds, scale.factor * score, ms=6.5, mec="white", mew=0.4, **look)
        axes.set(xscale="log", xlabel="Final fit (CPU seconds)")
        axes.set_ylabel(f"Mean test {scale.label}")
        axes.grid()
        legend(canvas, of_models, of_strategies)

    caption = (
        f"Score against the time of one fit ({_averaged(view)}, one thread). The dashed "
        "line joins the models that score better than every faster one."
    )
    if view.models_using(view.results.task_type.baseline):
        caption += " The model that uses no feature is not drawn."
    caption = w.sentences(caption, view.cpu_note())
    height = legend_height([*of_models, *of_strategies], 2.7)
    return Figure(view.key("time"), caption, draw, (FULL_WIDTH, height))


def findings(view: ExperimentView) -> str:
    table = points(view)
    if len(table) < 2:
        return ""
    seconds, front = table["seconds"], list(frontier(view).index)
    text = (
        f"One fit takes from {w.duration(seconds.iloc[0])} ({seconds.index[0]}) to "
        f"{w.duration(seconds.iloc[-1])} ({seconds.index[-1]})."
    )
    if len(front) == 1:
        text += " None of the slower models has a better mean score than the fastest."
    else:
        text += (
            f" From fastest to slowest, {w.listing(front)} each have a better mean score than "
            "every faster model."
        )
    return w.sentences(text, view.cpu_note())
