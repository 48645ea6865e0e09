"""A study of kind `rounds`: a booster's state after chosen rounds."""

from functools import partial
from typing import Any

from ensembench.report import wording as w
from ensembench.report.document import Figure
from ensembench.report.studies.planes import CROSS, FAR_STAR, STAR, Band, Panel, Plane, sheets
from ensembench.report.studies.view import StudyView
from ensembench.results.studies import POINT_STEPS, Record, unpack_field

_ROWS = {"learner": "this round’s learner", "boundary": "boundary", "output": "output H"}
_CAPTIONS = {
    "learner": "the round’s own learner, from negative (blue) to positive (orange), and the points "
    "with areas that follow the weights it was fitted to",
    "boundary": "the boundary after the round, crosses on its errors, and the points with areas "
    "that follow their new weights",
    "output": "the output before the sign, on each panel’s own scale",
}


def exhibits(study: StudyView) -> list[Figure]:
    records = [record for record in study.records if record.get("rounds")]
    return [figure for record in records for figure in _figures(study, record)]


def _figures(study: StudyView, record: Record) -> list[Figure]:
    dataset, model, shown = (
        record["cell"]["dataset"],
        record["cell"]["model"],
        study.settings["show"],
    )
    bands = [
        Band(_ROWS[row], [_panel(study, record, row, s) for s in record["rounds"]]) for row in shown
    ]
    legend: list[tuple[Any, str]] = [(CROSS, "misclassified")] if "boundary" in shown else []
    landmarks = [state["landmark"] for state in record["rounds"] if state["landmark"]]
    for inside in sorted(set(map(_in_view, landmarks)), reverse=True) if "learner" in shown else ():
        look, meaning = (STAR, "landmark") if inside else (FAR_STAR, "landmark further out")
        legend.append(({**look, "markersize": 9}, meaning))
    params = {name: value for name, value in record["params"].items() if name != "n_estimators"}
    caption = (
        f"Rounds of {model} on "
        f"{dataset}{f' ({w.settings(params)})' if params else ''}. From the top: "
        f"{'; '.join(_CAPTIONS[row] for row in shown)}. ε is the weighted error of the sign of the "
        "round’s learner."
    )
    if record["rounds"][0]["alpha"] is not None:
        caption += " α is its step."
    return sheets(study.key(model, dataset), caption, bands, legend)


def _panel(study: StudyView, record: Record, row: str, state: Record) -> Panel:
    about = study.about[record["cell"]["dataset"]]
    step = "" if state["alpha"] is None else f", α = {w.fixed(state['alpha'], 2)}"
    learner = f"ε = {w.fixed(state['error'], 2)}{step}"
    if row == "learner":
        footer = learner
    elif row == "boundary":
        footer = w.count(state["errors"], "error")
    else:
        values = unpack_field(state["output"])
        footer = f"H from {w.fixed(values.min())} to {w.fixed(values.max())}"
    if row == study.settings["show"][0] != "learner":
        footer = f"{footer}\n{learner}"
    return Panel(about, f"round {state['round']}", footer, partial(_paint, row, state))


def _paint(row: str, state: Record, plane: Plane) -> None:
    if row == "learner":
        plane.shades(state["learner"], boundary=False)
        plane.points(weights=state["weights"], outlined=True)
        if state["landmark"]:
            plane.star(state["landmark"])
    elif row == "boundary":
        plane.regions(state["output"])
        plane.points(weights=state["next_weights"])
        plane.crosses(state["wrong"])
    else:
        plane.shades(state["output"])


def _in_view(landmark: list[int]) -> bool:
    return all(0 <= step <= POINT_STEPS for step in landmark)
