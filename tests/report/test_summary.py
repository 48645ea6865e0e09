"""The page to hand over, the recommendation, and the figures of a user's own table."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from report.real import run, saved
from report.synthetic import AWKWARD, write_experiment
from report.test_experiment import texts

from ensembench.core.errors import InputError
from ensembench.report import document as doc
from ensembench.report import notebook
from ensembench.report.chapter import Chapter
from ensembench.report.experiment import confusion, decision
from ensembench.report.recommendation import recommend
from ensembench.report.render import render
from ensembench.report.render.markdown import to_markdown
from ensembench.report.summary import summary_markdown

PLANS = [f"Enterprise plan for customers of long standing, {end}" for end in ("trial", "annual")]


@pytest.fixture(scope="module")
def churn(tmp_path_factory):
    folder, random, rows = tmp_path_factory.mktemp("churn"), np.random.default_rng(0), 600
    tenure, plan = random.uniform(0, 60, rows).round(1), random.choice(PLANS, rows)
    chance = 1 / (1 + np.exp(tenure / 10 - 2 * (plan == PLANS[0])))
    frame = pd.DataFrame(
        {
            "customer_id": [f"C{number:05}" for number in range(rows)],
            "tenure": tenure,
            "plan": plan,
            "left": np.where(random.random(rows) < chance, "yes", "no"),
        }
    )
    return run(
        folder,
        datasets=[saved(frame, folder / "churn.csv", target="left", positive="yes")],
        protocol={"outer": {"folds": 3, "repeats": 2}, "inner": {"folds": 2}},
        models={"logistic": {}, "stump": {}},
        metric="f1",
        strategies=["threshold"],
        importance=True,
    )


@pytest.mark.slow
def test_the_page_gives_plain_counts_drivers_and_what_was_left_out(churn):
    best = recommend(churn.results)
    page = summary_markdown(churn.results, "churn", best.model, best.strategy)
    rows = churn.results.predictions(model="logistic")
    recall = rows.loc[rows["y_true"] == 1, "y_pred"].mean()
    false = 1 - rows.loc[rows["y_pred"] == 1, "y_true"].mean()
    for expected in (
        "Whether “left” is “yes”",
        "600 rows of churn, and reads 2 columns: tenure and plan.",
        f"Of 100 rows that really are “yes”, it finds {100 * recall:.0f}.",
        f"{100 * false:.0f} are false alarms",
        f"is highest for “{PLANS[0]}”",
        "customer_id",
    ):
        assert expected in page
    assert re.search(r"\*\*tenure\*\*: .* the chance of “yes” falls from", page)
    assert "F1" not in page
    assert re.search(r"relies most on tenure and plan.*customer_id.*--trust", str(best), re.DOTALL)
    first = Chapter(churn.results).document.blocks[:2]
    assert first[0].text == "What is predicted"
    assert first[1].text in page


@pytest.mark.slow
def test_the_page_of_another_model_borrows_nothing_from_the_best(churn):
    page = summary_markdown(churn.results, "churn", "stump", "threshold")
    assert "came 2nd of the 2" in page
    assert "What drives it" not in page


@pytest.mark.slow
def test_repeated_folds_count_each_row_once(churn):
    table = confusion.counts_table(churn)
    counts = texts(table).loc["logistic"].astype(float)
    assert counts.sum() == 600
    assert counts["True positives"] + counts["False negatives"] == churn.facts["positives"].iloc[0]
    assert "tested more than once" in table.caption


@pytest.mark.slow
def test_an_effect_shows_whole_labels(churn):
    plans = notebook.figures(churn.results)["effects"].axes[1]
    assert [" ".join(tick.get_text().split()) for tick in plans.get_yticklabels()] == PLANS


@pytest.mark.slow
@pytest.mark.browser
def test_the_slider_opens_on_the_tables_counts_and_moves_its_line(churn, browser):
    page = browser.new_page()
    page.set_content(render(doc.Document("", [decision.threshold_figure(churn)]))[1].decode())
    opening = page.locator("dd output").all_inner_texts()[:4]
    assert opening == list(texts(confusion.counts_table(churn)).loc["logistic"])
    rows, places = churn.results.predictions(model="logistic"), {}
    for position in ("70", "100"):
        page.get_by_label("Threshold").fill(position)
        cut, tp, fp, *_ = map(float, page.locator("output").all_inner_texts()[:3])
        alarms = rows.loc[rows["p_yes"] > cut, "y_true"]
        assert (tp, fp) == (alarms.sum() / 2, (1 - alarms).sum() / 2)
        places[cut] = page.locator(".line").bounding_box()["x"] + 1
    axes, image = notebook.figures(churn.results)["threshold-curve"].axes[0], page.locator("img")
    box = image.bounding_box()
    for cut, place in places.items():
        share = axes.transData.transform((cut, 0))[0] / axes.figure.bbox.width
        assert place == pytest.approx(box["x"] + share * box["width"], abs=1.5)


def test_of_equal_models_the_simplest_is_recommended(tmp_path):
    skill = {"random_forest": 0.9, "tree": 0.9, "logistic": 0.8}
    found = recommend(write_experiment(tmp_path, skill=skill, datasets=1, noise=0))
    assert (found.model, found.strategy, found.dataset) == ("tree", "none", "d0")
    assert "It ties with random_forest." in dict(found.lines)["Best"]


def test_several_datasets_are_recommended_for_together_or_singly(tmp_path):
    results = write_experiment(tmp_path, skill={AWKWARD: 0.9, "tree": 0.8})
    results.scores.loc[results.scores["dataset"] == "d1", "accuracy"] *= -1
    assert (recommend(results).model, recommend(results).dataset) == (AWKWARD, None)
    assert recommend(results, "d1").model == "tree"
    assert "<i>" not in recommend(results)._repr_html_()
    with pytest.raises(InputError, match="no dataset 'd9'"):
        recommend(results, "d9")


def test_a_model_that_failed_has_no_page_and_no_recommendation(tmp_path):
    results = write_experiment(
        tmp_path, skill={"tree": 0.8}, datasets=1, failed=[("d0", "tree", 0)]
    )
    with pytest.raises(InputError, match="none can be recommended"):
        recommend(results)
    with pytest.raises(InputError, match="no score on every split"):
        summary_markdown(results, "d0", "tree", "none")


def test_beating_the_majoritys_f1_of_zero_is_not_called_learning(tmp_path):
    skill = {"majority": 0.0, "tree": 0.4}
    results = write_experiment(tmp_path, skill=skill, datasets=1, metric="f1")
    [label, text], *_ = recommend(results).lines
    # Always "yes", on 6 positives in 20 rows.
    assert (label, f"({100 * 12 / 26:.1f}%)" in text) == ("Caution", True)
    paragraphs = (b for b in Chapter(results).document.blocks if isinstance(b, doc.Paragraph))
    said = " ".join([str(recommend(results)), *(doc.plain(each.text) for each in paragraphs)])
    assert "may be luck" in said
    assert not re.search("significantly (better|worse)", said)


@pytest.mark.parametrize(
    "name", [AWKWARD, "*a* `b` [c](d)", "_x_ __y__ z_1", "1. # a", "- \\ &amp; ~~a~~", "# a #"]
)
def test_names_stay_text_in_markdown(name):
    blocks = [doc.Paragraph(name), doc.Items([name, [doc.Strong(name), ": b"]])]
    shown = MarkdownIt().enable("strikethrough").render(to_markdown(doc.Document(name, blocks)))
    text = html.escape(name, quote=False)
    assert shown.replace("\n", "") == (
        f"<h1>{text}</h1><p>{text}</p><ul><li>{text}</li><li><strong>{text}</strong>: b</li></ul>"
    )
