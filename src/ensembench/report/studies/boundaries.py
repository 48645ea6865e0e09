"""A study of kind `boundaries`: each model drawn over each dataset."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas

from ensembench.report import wording as w
from ensembench.report.document import FULL_WIDTH, Figure
from ensembench.report.names import page_key
from ensembench.report.studies.planes import SHADES, VECTOR, Band, Panel, Plane, sheets
from ensembench.report.studies.view import StudyView, chunks
from ensembench.results.studies import Record, unpack_field

_SHORT_UNITS = {"support vectors": "SV", "relevance vectors": "RV"}
_SURFACES_ACROSS, _MOST_SURFACES, _SURFACE_STRIDE = 4, 16, 4


def exhibits(study: StudyView) -> list[Figure]:
    held_out = study.settings["outer"] is not None
    fitted_on = "all the rows"
    if held_out:
        fitted_on = f"{100 - 100 * study.settings['outer']['holdout']:g}% of the rows"
    subject = f"{w.listing(study.models)}, fitted on {fitted_on}"
    if study.settings["surface"]:
        return _surfaces(study, subject)
    return _planes(study, subject, held_out)


def panel(study: StudyView, record: Record, title: str, details: str = "") -> Panel:
    """One record's boundary, with its size and its accuracy underneath."""
    about = study.about[record["cell"]["dataset"]]
    if record["status"] != "ok":
        return Panel(about, title, details, message=record["status"])

    def paint(plane: Plane) -> None:
        plane.regions(record["output"])
        plane.points(record["vectors"])

    return Panel(about, title, "\n".join(filter(None, [details, _summary(study, record)])), paint)


def vector_legend(study: StudyView, records: Sequence[Record]) -> list[tuple[Any, str]]:
    units = {study.unit(r["cell"]["model"]) or "vectors" for r in records if r.get("vectors")}
    names = [f"{unit} ({_SHORT_UNITS[unit]})" if unit in _SHORT_UNITS else unit for unit in units]
    return [(VECTOR, f"dark: {w.listing(sorted(names), word='or')}")] if names else []


def _summary(study: StudyView, record: Record) -> str:
    unit, size = study.unit(record["cell"]["model"]), record["complexity"]
    side = "test" if "test_accuracy" in record else "train"
    counted = f"{size:,} {_SHORT_UNITS[unit]}, " if unit in _SHORT_UNITS else ""
    if record["vectors"] is not None and not counted:
        counted = f"{w.size(size or len(record['vectors']), unit or 'vectors')}, "
    return f"{counted}{'test ' if side == 'test' else ''}{w.percent(record[f'{side}_accuracy'])}%"


def _name(study: StudyView, record: Record, joint: str = "\n") -> str:
    model, varied = record["cell"]["model"], record["cell"].get("varied", {})
    return joint.join(
        filter(None, [model if len(study.models) > 1 or not varied else "", w.settings(varied)])
    )


def _planes(study: StudyView, subject: str, held_out: bool) -> list[Figure]:
    bands = []
    for dataset in study.datasets:
        panels = []
        for record in study.find(dataset=dataset):
            tuned = study.tuned(record["cell"]["model"]) if record["status"] == "ok" else ()
            chosen = w.settings(record.get("params", {}), tuned)
            panels.append(panel(study, record, _name(study, record), chosen))
        bands.append(Band(dataset, panels))
    first = "the parameters that tuning chose, and " if any(map(study.tuned, study.models)) else ""
    score = "on the rows held out, which are not drawn" if held_out else "on those same rows"
    caption = f"Boundaries of {subject}. Under each panel: {first}the accuracy {score}."
    legend = vector_legend(study, study.records)
    return sheets(study.key(), w.sentences(caption, study.fixed()), bands, legend)


def _surfaces(study: StudyView, subject: str) -> list[Figure]:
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


def _surface(study: StudyView, record: Record, axes: Any) -> None:
    dataset = record["cell"]["dataset"]
    several = len(study.records) > len(study.datasets)
    title = f"{dataset}\n{_name(study, record, ', ')}" if several else dataset
    axes.set_title(w.fitted(title, 105, 7, 2), size=7, y=1.0, pad=0)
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
    first, second = (w.fitted(name, 50, 7) for name in study.about[dataset]["columns"])
    ticks = sorted({float(f"{end:.1g}") for end in (0.8 * values.min(), 0, 0.8 * values.max())})
    axes.set(xticks=[], yticks=[], zlim=(floor, max(values.max(), floor + reach)))
    axes.set_zticks(ticks, [w.value(tick) for tick in ticks])
    axes.set_xlabel(first, labelpad=-14)
    axes.set_ylabel(second, labelpad=-14)
    axes.tick_params(axis="z", pad=-2, labelsize=6.3)
    axes.view_init(elev=28, azim=-58)
