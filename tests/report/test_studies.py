import io
import itertools
import shutil

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from studies import tiny

from ensembench import load_results
from ensembench.core.errors import InputError
from ensembench.datasets.generators import generate
from ensembench.report.document import (
    Figure,
    Heading,
    Items,
    Paragraph,
    Ref,
    Table,
    cells,
    exhibits,
    inlines,
    plain,
)
from ensembench.report.render.pictures import drawn, image
from ensembench.report.studies import study_blocks
from ensembench.report.studies.page import Page
from ensembench.report.studies.planes import Plane
from ensembench.results.studies import FIELD_SIZE, pack_field, read_studies

pytestmark = pytest.mark.slow

NAME = "a_b & 50% <i>#1$"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return tiny.run(tiny.config(), tmp_path_factory.mktemp("results")).folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "tiny")


def blocks(folder, label=None):
    everything = study_blocks(load_results(folder))
    if label is None:
        return everything
    after = itertools.dropwhile(
        lambda b: not (isinstance(b, Heading) and b.text == label), everything
    )
    return list(itertools.takewhile(lambda b: not isinstance(b, Heading), list(after)[1:]))


def prose(some):
    texts = [
        [b.text] if isinstance(b, Paragraph) else b.items
        for b in some
        if isinstance(b, Paragraph | Items)
    ]
    return " ".join(map(plain, itertools.chain(*texts))).replace("\xa0", " ")


def labels_of(figure):
    """Each text that the figure places by hand, with its box, and the figure's own box."""
    with drawn(figure) as canvas:
        renderer = FigureCanvasAgg(canvas).get_renderer()
        canvas.draw(renderer)
        texts = [text for axes in canvas.axes for text in axes.texts if text.get_text()]
        return [(text.get_text(), text.get_window_extent(renderer)) for text in texts], canvas.bbox


def test_every_study_has_a_section_and_every_reference_a_target(original):
    found = blocks(original)
    assert [block.text for block in found if isinstance(block, Heading)] == list(tiny.STUDIES)
    keys = [each.key for each in exhibits(found)]
    paragraphs = [block.text for block in found if isinstance(block, Paragraph)]
    referred = {piece.key for piece in inlines(paragraphs) if isinstance(piece, Ref)}
    assert len(keys) == len(set(keys))
    assert referred == set(keys)
    assert "nan" not in prose(found).split()


def test_every_figure_draws_with_no_label_over_another(original):
    seen = set()
    for figure in (each for each in blocks(original) if isinstance(each, Figure)):
        labels, page = labels_of(figure)
        seen |= {text for text, _ in labels}
        for (first, a), (second, b) in itertools.combinations(labels, 2):
            assert not a.padded(-1).overlaps(b.padded(-1)), (figure.key, first, second)
        assert all(page.padded(2).count_contains(box.corners()) == 4 for _, box in labels)
    assert "infeasible" in seen


def test_the_tint_is_that_of_the_predicted_class():
    across, up = np.meshgrid(*[np.linspace(0, 1, FIELD_SIZE)] * 2)
    # A ring with a hole, away from the centre so that a flipped axis would show.
    output = 0.07 - np.abs(np.hypot(across - 0.35, up - 0.65) - 0.2)

    def draw(canvas):
        Plane(Page(canvas), 0, 0, 144, {}).regions(pack_field(output.ravel()))

    pixels = np.asarray(Image.open(io.BytesIO(image(Figure("k", "", draw, (2, 2)), "png"))), int)
    spots = np.linspace(2, len(pixels) - 3, FIELD_SIZE).astype(int)
    red, _, blue, _ = pixels[np.ix_(spots[::-1], spots)].transpose(2, 0, 1)
    clear = np.abs(output) > 0.015
    assert np.array_equal((red > blue)[clear], (output > 0)[clear])


def test_a_table_has_the_mean_of_the_stored_splits(original):
    [table] = [each for each in blocks(original, "nested") if isinstance(each, Table)]
    scores = [100 * r["f1"] for r in read_studies(original)["nested"].records[:3]]
    model, _, f1, *_ = (plain(cell.text) for cell in cells(table.rows[0]))
    assert (model, f1) == ("svm", f"{np.mean(scores):.1f} ± {np.std(scores):.1f}")


@pytest.mark.parametrize(("winner", "loser"), [("svm", "tree"), ("tree", "svm")])
def test_the_marks_follow_the_results(folder, winner, loser):
    def rig(study):
        for record in study["records"]:
            cell = record["cell"]
            record["accuracy"] = 0.9 + cell["split"] / 100 if cell["model"] == winner else 0.6

    tiny.edit(folder, "nested", rig)
    [table] = [each for each in blocks(folder, "nested") if isinstance(each, Table)]
    marks = {row[0].text: (row[1].bold, row[1].mark) for row in table.rows}
    assert marks == {winner: (True, ""), loser: (False, "")}

    def draw_level(study):
        for record in study["records"]:
            if record["cell"]["model"] == loser:
                record["accuracy"] = (0.895, 0.915, 0.915)[record["cell"]["split"]]

    tiny.edit(folder, "nested", draw_level)
    [table] = [each for each in blocks(folder, "nested") if isinstance(each, Table)]
    assert {row[0].text: row[1].mark for row in table.rows} == {winner: "", loser: "†"}


@pytest.mark.parametrize("lost", [slice(0, 1), slice(None)])
def test_failures_are_shown_and_never_scored(folder, lost):
    def fail(study):
        for record in study["records"][lost]:
            cell = record["cell"]
            record.clear()
            record.update(cell=cell, status="timeout", note="too slow")
        for dataset in list(study["choices"])[lost]:
            for model in list(study["choices"][dataset])[lost]:
                study["choices"][dataset][model] = {}
        for record in study["records"]:
            if "role" in record["cell"] and not study["choices"][record["cell"]["dataset"]]["nu"]:
                record["cell"]["dataset"] = "gone"

    for label in tiny.STUDIES:
        tiny.edit(folder, label, fail)
    found = blocks(folder)
    assert prose(found).count("No model came of") == len(tiny.STUDIES)
    [table] = [each for each in blocks(folder, "nested") if isinstance(each, Table)]
    assert plain(cells(table.rows[0])[1].text) == "timeout"
    for figure in (each for each in found if isinstance(each, Figure) and lost.stop is None):
        labels_of(figure)


def test_a_users_study_speaks_of_their_file_and_their_model_alone(tmp_path):
    moons = generate("moons", n=50)
    moons.X.set_axis(["$x$", "y_1"], axis=1).assign(c=moons.y).to_csv(
        tmp_path / "f.csv", index=False
    )
    data = {"path": str(tmp_path / "f.csv"), "target": "c", "name": NAME}
    knn = {NAME: {"use": "knn", "grid": {"weights": ["uniform", "distance"]}}}
    studies = {
        NAME: {"kind": "grid", "datasets": data, "models": knn, "folds": 2, "metric": "roc_auc"},
        "3d": {"kind": "boundaries", "datasets": data, "models": knn, "surface": True},
    }
    found = study_blocks(tiny.run(tiny.config(studies), tmp_path))
    text = prose(found)
    assert f"for {NAME}, weights in {{uniform, distance}}" in text
    assert not any(word in text for word in ("SVM", "moons", "boost", "vectors"))
    assert [labels_of(each)[0] for each in found if isinstance(each, Figure)] == [[], []]


def test_absent_and_damaged_studies_are_said_to_be(folder):
    [path] = folder.glob("studies/*-steps.json")
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match=r"steps\.json is missing or damaged"):
        blocks(folder)
    path.unlink()
    assert "no results yet for steps" in prose(blocks(folder))


def test_a_loss_on_three_classes_is_shown_as_it_is_and_the_lowest_is_best(tmp_path):
    models = {"logistic": {"grid": {"C": [1e-4, 1], "l1_ratio": [0, 1]}}, "majority": None}
    shared = {"datasets": "vehicle4", "metric": "log_loss"}
    growing = {"tree": {"vary": {"max_depth": [1, 2]}, "grid": {}}}
    studies = {
        "nested": {"kind": "comparison", "models": models, **shared},
        "grid": {"kind": "grid", "models": {"logistic": models["logistic"]}, "folds": 2, **shared},
        "curves": {"kind": "curves", "models": growing, **shared},
    }
    results = tiny.run(tiny.config(studies), tmp_path)
    found = {each.key: each for each in exhibits(study_blocks(results))}
    losses = [r["log_loss"] for r in read_studies(results.folder)["nested"].records[:3]]
    best, worst = (row[3] for row in found["tiny--study--nested--vehicle4"].rows)
    assert float(best.text.split()[0]) == pytest.approx(np.mean(losses), abs=0.006)
    assert (best.bold, worst.bold, worst.mark) == (True, False, "")
    [choices] = found["tiny--study--grid--all--choices"].rows
    assert plain(choices[1].text).startswith("C\xa0=\xa01,")
    for figure in (each for each in found.values() if isinstance(each, Figure)):
        labels_of(figure)
