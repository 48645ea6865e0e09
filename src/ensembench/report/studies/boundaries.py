"""A study of kind `boundaries`: each model drawn over each dataset."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas

from ensembench.analysis import paired
from ensembench.report import verdicts
from ensembench.report import wording as w
from ensembench.report.document import FULL_WIDTH, Block, Figure, Paragraph
from ensembench.report.studies import reasons, words
from ensembench.report.studies.planes import RING, SHADES, Band, Panel, Plane, sheets
from ensembench.report.studies.view import Part, Study, chunks, page_key, refs
from ensembench.storage.studies import Record, unpack_field

_SHORT_UNITS = {"support vectors": "SV", "relevance vectors": "RV"}
_SURFACES_ACROSS, _MOST_SURFACES, _SURFACE_STRIDE = 4, 16, 4
_MOST_LISTED = 6


def part(study: Study) -> Part:
    held_out = study.settings["outer"] is not None
    fitted_on = "all the rows"
    if held_out:
        fitted_on = f"{100 - 100 * study.settings['outer']['holdout']:g}% of the rows"
    subject = f"{w.listing(study.models)}, fitted on {fitted_on}"
    if study.settings["surface"]:
        figures = _surfaces(study, subject)
        opening = (
            " shows the output before its sign is taken, as a surface. The boundary is where it "
            "crosses 0."
        )
    else:
        figures = _planes(study, subject, held_out)
        opening = f" shows the boundaries of {subject}."
    opening = w.sentences(opening, study.tuning() if any(map(study.tuned, study.models)) else "")
    effects = [
        _effect(study, model, name)
        for model in study.models
        for name in study.models[model]["vary"]
    ]
    shapes = map(study.once, reasons.shapes(study) if len(study.models) > 1 else ())
    text = w.sentences(opening, *effects, _nu_bound(study), *shapes, _sizes(study))
    blocks: list[Block] = [Paragraph([refs(figures), text]), *figures]
    return Part(blocks, [_leader(study, name) for name in study.datasets] if held_out else [])


def panel(study: Study, record: Record, title: str, details: str = "") -> Panel:
    """One record's boundary, with its size and its accuracy underneath."""
    about = study.about[record["cell"]["dataset"]]
    if record["status"] != "ok":
        return Panel(about, title, details, message=record["status"])

    def paint(plane: Plane) -> None:
        plane.regions(record["output"])
        plane.points(record["vectors"] or ())

    return Panel(about, title, "\n".join(filter(None, [details, _summary(study, record)])), paint)


def vector_legend(study: Study, records: Sequence[Record]) -> list[tuple[Any, str]]:
    units = {study.unit(r["cell"]["model"]) or "vectors" for r in records if r.get("vectors")}
    names = [f"{unit} ({_SHORT_UNITS[unit]})" if unit in _SHORT_UNITS else unit for unit in units]
    return [({**RING, "color": "white"}, w.listing(sorted(names), word="or"))] if names else []


def _summary(study: Study, record: Record) -> str:
    unit, size = study.unit(record["cell"]["model"]), record["complexity"]
    side = "test" if "test_accuracy" in record else "train"
    counted = f"{size:,} {_SHORT_UNITS[unit]}, " if unit in _SHORT_UNITS else ""
    if record["vectors"] is not None and not counted:
        counted = f"{words.size(size or len(record['vectors']), unit or 'vectors')}, "
    return f"{counted}{'test ' * (side == 'test')}{words.share(record[f'{side}_accuracy'])}"


def _name(study: Study, record: Record, joint: str = "\n") -> str:
    model, varied = record["cell"]["model"], record["cell"].get("varied", {})
    return joint.join(
        filter(None, [model if len(study.models) > 1 or not varied else "", words.settings(varied)])
    )


def _planes(study: Study, subject: str, held_out: bool) -> list[Figure]:
    bands = []
    for dataset in study.datasets:
        panels = []
        for record in study.find(dataset=dataset):
            tuned = study.tuned(record["cell"]["model"]) if record["status"] == "ok" else ()
            chosen = words.settings(record.get("params", {}), tuned)
            panels.append(panel(study, record, _name(study, record), chosen))
        bands.append(Band(dataset, panels))
    first = "the parameters that tuning chose, and " if any(map(study.tuned, study.models)) else ""
    score = "on the rows held out, which are not drawn" if held_out else "on those same rows"
    caption = f"Boundaries of {subject}. Under each panel: {first}the accuracy {score}."
    legend = vector_legend(study, study.records)
    return sheets(study.key(), w.sentences(caption, study.fixed()), bands, legend)


def _surfaces(study: Study, subject: str) -> list[Figure]:
    def draw(records: Sequence[Record], across: int, canvas: Canvas) -> None:
        canvas.set_layout_engine("none")
        down = -(-len(records) // across)
        for place, record in enumerate(records):
            row, column = divmod(place, across)
            box = (column / across, (down - row - 0.95) / down, 0.84 / across, 0.85 / down)
            _surface(study, record, canvas.add_axes(box, projection="3d", computed_zorder=False))

    caption = (
        f"The output before the sign of {subject}: orange where it is positive, blue where it is "
        "negative. The boundary is drawn on the floor."
    )
    figures = []
    for number, records in enumerate(chunks(study.records, _MOST_SURFACES)):
        across = min(len(records), _SURFACES_ACROSS)
        side = min(FULL_WIDTH / across, 2.6)
        size = (side * across, 1.0 * side * -(-len(records) // across))
        key, text = page_key(study.key(), number), w.sentences(caption, study.fixed())
        figures.append(Figure(key, text, partial(draw, records, across), size))
    return figures


def _surface(study: Study, record: Record, axes: Any) -> None:
    dataset = record["cell"]["dataset"]
    several = len(study.records) > len(study.datasets)
    title = f"{dataset}\n{_name(study, record, ', ')}" if several else dataset
    axes.set_title(words.fitted(title, 105, 7, 2), size=7, y=1.0, pad=0)
    if record["status"] != "ok":
        axes.set_axis_off()
        axes.text2D(0.5, 0.5, record["status"], ha="center", transform=axes.transAxes)
        return
    values = unpack_field(record["output"])
    steps = np.linspace(0, 1, len(values))
    across, up = np.meshgrid(steps, steps)
    reach = float(np.abs(values).max()) or 1.0
    floor = values.min() - 0.9 * reach
    if values.min() < 0 < values.max():
        axes.contour(across, up, values, [0], colors="black", linewidths=0.5, offset=floor)
    axes.plot_surface(
        *(each[::_SURFACE_STRIDE, ::_SURFACE_STRIDE] for each in (across, up, values)), cmap=SHADES,
        vmin=-0.6 * reach, vmax=0.6 * reach, edgecolor="#555555", linewidth=0.1, zorder=3,
    )  # fmt: skip
    first, second = (words.fitted(name, 50, 7) for name in study.about[dataset]["columns"])
    ticks = sorted({float(f"{end:.1g}") for end in (0.8 * values.min(), 0, 0.8 * values.max())})
    axes.set(xticks=[], yticks=[], zlim=(floor, max(values.max(), floor + reach)))
    axes.set_zticks(ticks, [words.value(tick) for tick in ticks])
    axes.set_xlabel(first, labelpad=-14)
    axes.set_ylabel(second, labelpad=-14)
    axes.tick_params(axis="z", pad=-2, labelsize=6.3)
    axes.view_init(elev=28, azim=-58)


def _effect(study: Study, model: str, name: str) -> str:
    """Along a varied parameter, all else being equal."""
    values = study.models[model]["vary"][name]
    alike: dict[str, list[Record]] = {}
    for record in study.find(model=model):
        others = {**record["cell"]["varied"], name: record["cell"]["dataset"]}
        alike.setdefault(json.dumps(others), []).append(record)
    series = [row for row in alike.values() if all(each["status"] == "ok" for each in row)]
    meaning = study.once(reasons.parameter(study, model, name))
    if len(values) < 2 or not series:
        return meaning
    shown = range(len(values)) if len(values) <= _MOST_LISTED else (0, len(values) // 2, -1)

    def course(column: str, write: Callable[[Any], str]) -> str:
        return w.listing(write(np.mean([row[i][column] for row in series])) for i in shown)

    side, word = ("test", "test") if "test_accuracy" in series[0][0] else ("train", "training")
    whose = f" of {model}" if len(study.models) > 1 else ""
    mean = "mean " if len(series) > 1 else ""
    text = (
        f"For {words.symbol(name)}\xa0=\xa0{w.listing(words.value(values[i]) for i in shown)}, the "
        f"{mean}{word} accuracy{whose} is {course(f'{side}_accuracy', words.share)}"
    )
    if study.unit(model):
        text += f", with {course('complexity', words.amount)} {study.unit(model)}"
    if len(series) < len(alike):
        text += " (leaving out the series of panels in which one has no model)"
    return w.sentences(meaning, f"{text}.")


def _nu_bound(study: Study) -> str:
    excesses = [
        record["complexity"] / record["n_train"] - record["params"]["nu"]
        for record in study.records
        if record["status"] == "ok"
        and study.use(record["cell"]["model"]) == "nu_svm"
        and "nu" in record["cell"].get("varied", ())
    ]
    if len(excesses) < 2:
        return ""
    held = sum(excess >= -1e-9 for excess in excesses)
    return (
        f"The share of support vectors is at least ν in {held} of the {len(excesses)} panels, and "
        f"the median gap between the two is {w.percent(float(np.median(excesses)))} points."
    )


def _sizes(study: Study) -> str:
    """Without test rows, say what the panels cannot show."""
    if study.settings["outer"] is not None or study.settings["surface"]:
        return ""
    return study.once("Training accuracy shows what a model can draw, not how well it predicts.")


def _leader(study: Study, dataset: str) -> str:
    """The panels of one dataset against the most accurate, on the same test rows."""
    right = {}
    for record in study.find(dataset=dataset):
        if record["status"] == "ok":
            wrong = np.isin(np.arange(record["n_test"]), record["test_errors"])
            right[_name(study, record, " with ")] = 1.0 - wrong
    if not right:
        return ""
    table = pd.DataFrame(right)
    means = table.mean().sort_values(ascending=False, kind="stable")
    scores = w.listing(f"{words.share(mean)} for {name}" for name, mean in means.items())
    text = f"On the {w.count(len(table), 'test row')} of {dataset}, the accuracy is {scores}."
    if len(means) == 1:
        return text
    first, *others = means.index
    tests = paired.compare(table, [(first, other) for other in others], paired.sign_test)
    how = study.once("By exact McNemar tests with Holm’s correction, on this one sample, ")
    return f"{text} {how or 'Here '}{verdicts.against_others(first, tests)}"
