"""A study of kind `rounds`: a booster's state after chosen rounds."""

from functools import partial
from typing import Any

import numpy as np

from ensembench.report import wording as w
from ensembench.report.document import Block, Figure, Paragraph
from ensembench.report.studies import reasons, words
from ensembench.report.studies.planes import CROSS, FAR_STAR, STAR, Band, Panel, Plane, sheets
from ensembench.report.studies.view import Part, Study, refs
from ensembench.storage.studies import POINT_STEPS, Record, unpack_field

_ROWS = {"learner": "this round’s learner", "boundary": "boundary", "output": "output H"}
_CAPTIONS = {
    "learner": "the round’s own learner, from negative (blue) to positive (orange), and the points "
    "with areas that follow the weights it was fitted to",
    "boundary": "the boundary after the round, crosses on its errors, and the points with areas "
    "that follow their new weights",
    "output": "the output before the sign, on each panel’s own scale",
}
_MECHANISMS = {
    "adaboost": "Each round fits a weak learner to the weighted points, gives it the vote "
    "α = ½ ln((1 − ε)/ε) for its weighted error ε, and multiplies each weight by exp(±α): up where "
    "the learner is wrong, and down where it is right.",
    "rff_boost": "Each round draws a frequency ω, slides the cosine so that its crests come "
    "closest to the heavy positive points and its troughs to the heavy negative ones, refines ω, "
    "and adds the result to H with a step α. "
    "The landmark only fixes the phase: any point of the same crest "
    "would do, so it need not lie among the data. The weights exp(−yH) then grow where H has the "
    "wrong sign, and steer the next cosine there. Fitting each weak learner to what the others "
    "left is what makes this boosting.",
}


def part(study: Study) -> Part:
    blocks: list[Block] = []
    answers = []
    for model in study.models:
        records = [each for each in study.find(model=model) if each.get("rounds")]
        figures = [figure for record in records for figure in _figures(study, record)]
        if not figures:
            blocks.append(Paragraph(f"There is no round of {model} to show."))
            continue
        mechanism = study.once(_MECHANISMS.get(study.use(model), ""))
        if study.use(model) == "adaboost" and any(
            r["params"].get("learning_rate", 1) != 1 for r in records
        ):
            mechanism = w.sentences(mechanism, "The learning rate scales that vote.")
        text = w.sentences(mechanism, *(_progress(record) for record in records))
        tuning = study.tuning() if study.tuned(model) else ""
        opening = [f"The rounds of {model} are in ", refs(figures), ". "]
        blocks += [Paragraph([*opening, w.sentences(tuning, text)]), *figures]
        if len(records) == 1:
            answers.append(_answer(model, records[0]))
    return Part(blocks, answers)


def _figures(study: Study, record: Record) -> list[Figure]:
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
    learners = " with stumps" if reasons.boosts_stumps(study.models[model]) else ""
    caption = (
        f"Rounds of {model}{learners} on "
        f"{dataset}{f' ({words.settings(params)})' if params else ''}. From the top: "
        f"{'; '.join(_CAPTIONS[row] for row in shown)}. ε is the weighted error of the sign of the "
        "round’s learner."
    )
    if record["rounds"][0]["alpha"] is not None:
        caption += " α is its step."
    return sheets(study.key(model, dataset), caption, bands, legend)


def _panel(study: Study, record: Record, row: str, state: Record) -> Panel:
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
        plane.points(range(len(state["weights"])), state["weights"])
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


def _progress(record: Record) -> str:
    states, dataset = record["rounds"], record["cell"]["dataset"]
    errors = w.listing((f"{state['errors']:,}" for state in states), most=len(states))
    numbers = w.listing((str(state["round"]) for state in states), most=len(states))
    text = (
        f"On {dataset}, the errors among the {record['n_train']:,} points number {errors} after "
        f"{w.agree(states, 'round', 'rounds')} {numbers}."
    )
    if record["ran"] < record["params"]["n_estimators"]:
        text += f" Boosting stopped by itself after round {record['ran']}."
    return text


def _answer(model: str, record: Record) -> str:
    first, last, size = record["rounds"][0], record["rounds"][-1], record["n_train"]
    text = f"After round {first['round']}, {model} makes {w.count(first['errors'], 'error')}."
    if first["errors"]:
        text = (
            f"After round {first['round']}, the misclassified points are "
            f"{words.share(first['errors'] / size)} of {record['cell']['dataset']} and carry "
            f"{words.share(first['weight_on_errors'])} of the weight that {model} fits its next "
            "learner to."
        )
    if last is first:
        return text
    errors = np.array([state["error"] for state in record["rounds"]])
    return (
        f"{text} Taken alone, the learners shown have weighted errors from "
        f"{words.share(errors.min())} to {words.share(errors.max())}; their sum after round "
        f"{last['round']} misclassifies {words.share(last['errors'] / size)} of the points."
    )
