"""`ensembench draw` itself, used through a real browser."""

import re
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect
from sklearn.svm import SVC

from ensembench import RFFBoostClassifier
from ensembench.cli import main

pytestmark = [pytest.mark.browser, pytest.mark.slow]
# The first fit of a fresh installation compiles.
PATIENCE = 240_000


@pytest.fixture(scope="module")
def server(browser):
    command = [sys.executable, "-m", "ensembench", "draw", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.address = re.search(r"http://\S+", process.stdout.readline())[0]
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def tab(browser, server):
    tab = browser.new_page(viewport={"width": 1200, "height": 900}, has_touch=True)
    tab.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    tab.faults = []
    tab.on("pageerror", lambda error: tab.faults.append(error))
    tab.on("request", lambda r: server.address in r.url or tab.faults.append(r.url))
    tab.goto(server.address)
    # Else every test would wait in vain for a script that cannot start.
    assert tab.faults == []
    yield tab
    expect.set_options(timeout=None)


@pytest.fixture
def page(tab):
    yield tab
    assert tab.faults == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def only_panel(page, model):
    while page.locator(".panel").count() > 1:
        button(page, "Remove this model").last.click()
    page.get_by_label("Model", exact=True).select_option(model)
    return page.locator(".panel")


def place(page, x1, x2):
    box = page.locator("#sheet").bounding_box()
    return box["x"] + box["width"] * (x1 + 3) / 6, box["y"] + box["height"] * (3 - x2) / 6


def stroke(page, tool, start, end):
    page.get_by_role("radio", name=tool).check()
    page.mouse.move(*place(page, *start))
    page.mouse.down()
    page.mouse.move(*place(page, *end), steps=2)
    page.mouse.up()


def saved(page, folder):
    with page.expect_download() as download:
        button(page, "Save CSV").click()
    download.value.save_as(folder / download.value.suggested_filename)
    return pd.read_csv(folder / "drawing.csv")


def class_shown_at(panel, x1, x2):
    red, _, blue, _ = panel.locator("canvas").evaluate(
        """(canvas, [x, y]) => [...canvas.getContext("2d")
            .getImageData(x * canvas.width, y * canvas.height, 1, 1).data]""",
        [(x1 + 3) / 6, (3 - x2) / 6],
    )
    return int(red > blue)


def test_it_opens_with_three_models_scored_side_by_side(page):
    expect(page.locator(".facts")).to_have_text(
        [re.compile(unit) for unit in ("support vectors", "relevance vectors", "weak learners")]
    )
    expect(page.locator("#scores tr")).to_have_text([re.compile(r"9\d\.\d ± \d")] * 3)


def test_a_slider_refits_the_real_model(page, tmp_path):
    panel = only_panel(page, "svm_rbf")
    points = saved(page, tmp_path)
    panel.get_by_label("Penalty C").press("End")
    plain = SVC(C=1000, gamma=1 / (2 * 0.7**2)).fit(points[["x1", "x2"]].to_numpy(), points.label)
    expect(panel.locator(".facts")).to_contain_text(f"{len(plain.support_)} support vectors")


def test_the_saved_file_serves_compare_and_a_study(page, tmp_path, monkeypatch, capsys):
    saved(page, tmp_path)
    assert (tmp_path / "drawing.csv").read_text().startswith("x1,x2,label\n")
    (tmp_path / "mine.yaml").write_text("""
studies:
  mine:
    kind: boundaries
    datasets: [{path: drawing.csv, target: label}]
    models: {svm_rbf: {params: {C: 1, sigma: 0.7}}}
""")
    monkeypatch.chdir(tmp_path)
    assert main(["compare", "drawing.csv", "--target", "label", "--dry-run"]) == 0
    assert "300 rows" in capsys.readouterr().out
    assert main(["run", "mine.yaml", "--dry-run"]) == 0


def test_stepping_through_the_rounds(page):
    panel = only_panel(page, "adaboost")
    panel.get_by_label("Step through the rounds").check()
    expect(panel.locator(".facts")).to_contain_text("Round 1 of 30")
    expect(panel.locator(".story")).to_contain_text("The cut at x2")
    button(page, "Next round").click()
    expect(panel.locator(".facts")).to_contain_text("Round 2 of 30")
    panel.get_by_label("Round", exact=True).fill("28")
    button(page, "Play").click()
    expect(panel.locator(".facts")).to_contain_text("Round 30 of 30")
    expect(button(page, "Play")).to_be_visible()


def test_painting_erasing_and_undoing(page, tmp_path):
    panel = only_panel(page, "logistic")
    button(page, "Clear").click()
    stroke(page, "Class 0", (-2, -2), (0, -2))
    expect(panel.locator(".problem")).to_contain_text("Paint some points of class 1")
    stroke(page, "Class 1", (0, 2), (2, 2))
    expect(panel.locator(".score")).to_contain_text("100.0 ± 0.0")
    assert [class_shown_at(panel, 2.5, 1), class_shown_at(panel, -2.5, -1)] == [1, 0]
    painted = saved(page, tmp_path)
    assert np.abs(painted.x2 - np.where(painted.label, 2, -2)).max() < 0.35
    assert painted.groupby("label").x1.mean().tolist() == pytest.approx([-1, 1], abs=0.3)

    page.get_by_label("Brush size").press("End")
    stroke(page, "Erase", (2, 2), (2.5, 2))
    erased = saved(page, tmp_path)
    assert 0.4 < erased.x1.max() < 0.9
    assert erased[erased.label == 0].equals(painted[painted.label == 0])
    button(page, "Undo").click()
    assert saved(page, tmp_path).equals(painted)
    button(page, "Redo").click()
    assert saved(page, tmp_path).equals(erased)


def test_keyboard_and_touch_and_an_infeasible_nu(page, tmp_path):
    panel = only_panel(page, "nu_svm")
    button(page, "Clear").click()
    page.get_by_label("Points per dab").press("Home")
    page.locator("#sheet").focus()
    for key in ("0", "Space", *["Shift+ArrowRight"] * 8, "Control+z", "1"):
        page.keyboard.press(key)
    page.touchscreen.tap(*place(page, -2, 1))
    points = saved(page, tmp_path).to_numpy()
    expected = [*([0.15 * step, 0, 0] for step in range(8)), [-2, 1, 1]]
    assert points == pytest.approx(np.array(expected), abs=0.03)
    expect(panel.locator(".problem")).to_contain_text("lower ν to 0.22 or less")
    panel.get_by_label("Bound ν").press("Home")
    expect(panel.locator(".notes")).to_contain_text("at least 2 points of each class")


def test_presets_and_opening_a_drawing(page, tmp_path):
    button(page, "Ripley").click()
    expect(page.locator("#count")).to_have_text("250 in all: 125 of class 0, 125 of class 1")
    file = tmp_path / "old.csv"
    file.write_text("x1,x2,label\n0,1,0\n7,1,1\n")
    page.locator("#file").set_input_files(file)
    expect(page.locator("#message")).to_contain_text("old.csv cannot be opened: line 3")
    expect(page.locator("#count")).to_contain_text("250 in all")
    file.write_text("x1,x2,label\n0,1,0\n2,1,1\n")
    page.locator("#file").set_input_files(file)
    expect(page.locator("#count")).to_contain_text("2 in all")


def open_points(page, folder, points):
    """As R saves them, with quoted headings and row names."""
    rows = "".join(f'"{n}",{x1},{x2},{label}\n' for n, (x1, x2, label) in enumerate(points, 1))
    (folder / "r.csv").write_text(f'"","x1","x2","label"\n{rows}')
    page.locator("#file").set_input_files(folder / "r.csv")
    expect(page.locator("#count")).to_contain_text(f"{len(points)} in all")


def test_a_perfect_stump_and_one_that_votes_one_way(page, tmp_path):
    panel = only_panel(page, "adaboost")
    panel.get_by_label("Step through the rounds").check()
    open_points(page, tmp_path, [(-1, 0, 0), (-2, 0, 0), (1, 0, 1), (2, 0, 1)])
    expect(panel.locator(".story")).to_have_text(
        "The cut at x1 = 0.00 (dashed) makes no error. "
        "Its α would be infinite, so boosting stops here."
    )
    open_points(page, tmp_path, [(x / 2, 0, int(x == 0)) for x in range(-4, 5)])
    # One point in nine is missed, and ½ ln 8 is 1.04.
    expect(panel.locator(".story")).to_contain_text(
        "The stump votes for class 0 all over the sheet. It errs on 11 % of the weight, "
        "and gets α = 1.04."
    )


def test_a_tree_with_no_split_and_the_rounds_of_fourier_boosting(page, tmp_path):
    open_points(page, tmp_path, [(x / 8, 0, int(x > 3)) for x in range(-12, 12)])
    panel = only_panel(page, "lightgbm")
    panel.get_by_label("Step through the rounds").check()
    expect(panel.locator(".story")).to_contain_text("This round's tree found no split")
    panel = only_panel(page, "fourier_boost")
    panel.get_by_label("Step through the rounds").check()
    expect(panel.locator(".story")).to_contain_text("mean of five trees")
    button(page, "Next round").click()
    expect(panel.locator(".facts")).to_contain_text("Round 2 of")
    expect(panel.locator(".story")).to_contain_text("sum of waves")


def test_each_cosine_is_told_as_it_is_and_captioned_when_alone(page, tmp_path):
    button(page, "Moons").click()
    expect(page.locator("#count")).to_contain_text("300 in all")
    points = saved(page, tmp_path)
    X, y = points[["x1", "x2"]].to_numpy(), points.label.to_numpy()
    plain = RFFBoostClassifier(30, 1 / (2 * 0.7**2), 0.03, random_state=0).fit(X, y)
    outside = np.abs(plain.landmarks_).max(axis=1) > 3
    panel = only_panel(page, "rff_boost")
    panel.get_by_label("Step through the rounds").check()
    panel.get_by_label("learner alone").check()
    expect(panel.locator(".facts")).to_contain_text("Learner 1 alone")
    for t in (outside.argmax(), outside.argmin(), plain.alphas_.argmin()):
        panel.get_by_label("Round", exact=True).fill(str(t + 1))
        wrong = ((np.cos(X @ plain.omegas_[t] - plain.phases_[t]) > 0) != y).sum()
        expect(panel.locator(".facts")).to_have_text(
            f"Learner {t + 1} alone · {wrong} of 300 wrong"
        )
        story = panel.locator(".story").inner_text()
        assert ("off the sheet" in story, "◇" in story) == (outside[t], not outside[t])
        assert ("subtracted" in story) == (plain.alphas_[t] < 0)
    assert outside.any()
    assert plain.alphas_.min() < 0


def test_a_reload_keeps_everything_and_leaving_asks_only_about_unsaved_points(page, tmp_path):
    panel = only_panel(page, "adaboost")
    panel.get_by_label("Stumps").press("End")
    panel.get_by_label("Step through the rounds").check()
    expect(panel.locator(".facts")).to_contain_text("Round 1 of 150")
    panel.get_by_label("Round", exact=True).fill("120")
    page.get_by_label("Folds").select_option("10")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    stroke(page, "Class 1", (0, 2), (1, 2))
    count = page.locator("#count").inner_text()
    for times_asked in (1, 2):
        page.reload()
        expect(page.locator(".facts")).to_have_text([re.compile("Round 120 of 150")])
        expect(page.locator("#count")).to_have_text(count)
        assert asked == ["beforeunload"] * times_asked
        page.get_by_role("heading", name="Presets").click()
    expect(page.get_by_label("Folds")).to_have_value("10")
    expect(page.get_by_role("radio", name="Class 1")).to_be_checked()
    saved(page, tmp_path)
    page.reload()
    expect(page.locator("#count")).to_have_text(count)
    assert len(asked) == 2

    # A painting that a preset has replaced is still unsaved, and Undo still brings it back.
    stroke(page, "Class 0", (0, -2), (1, -2))
    count = page.locator("#count").inner_text()
    button(page, "Ripley").click()
    expect(page.locator("#count")).to_contain_text("250 in all")
    page.reload()
    expect(page.locator("#count")).to_contain_text("250 in all")
    assert len(asked) == 3
    button(page, "Undo").click()
    expect(page.locator("#count")).to_have_text(count)
    saved(page, tmp_path)
    page.reload()
    expect(page.locator("#count")).to_have_text(count)
    assert len(asked) == 3


@pytest.mark.parametrize("width", [320, 390])
def test_a_phone_does_not_scroll_sideways(page, width):
    panel = only_panel(page, "svm_poly")
    expect(panel.locator(".score:not(.stale)")).to_contain_text("cross-validated")
    page.set_viewport_size({"width": width, "height": 700})
    needed = page.evaluate("document.documentElement.scrollWidth")
    cards = page.locator(".card").evaluate_all("all => all.map(c => c.scrollWidth - c.clientWidth)")
    page.set_viewport_size({"width": 1200, "height": 900})
    assert (needed, max(cards)) == (width, 0)


def test_it_listens_on_loopback_and_ctrl_c_leaves_nothing_behind(page, server):
    process = psutil.Process(server.pid)
    listening = [each for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    fitting = [each for each in process.children() if "popen_loky" in " ".join(each.cmdline())]
    assert len(fitting) == 1
    server.send_signal(signal.SIGINT)
    assert server.wait(60) == 130
    assert not fitting[0].is_running()
    panel = only_panel(page, "stump")
    expect(panel.locator(".problem")).to_contain_text("has stopped. You can still")
