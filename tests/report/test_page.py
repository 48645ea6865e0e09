"""What the web page's script and style do, in a browser."""

import pytest
from report.synthetic import write_experiment

from ensembench.report import document as doc
from ensembench.report.experiment import ExperimentView, across, scores
from ensembench.report.render.pictures import picture
from ensembench.report.render.web import to_html

pytestmark = [pytest.mark.browser, pytest.mark.slow]

PHONE = {"width": 390, "height": 800}
TIMES = {"2nd": "132\xa0ms", "1st": "1.3\xa0s", "10th": "2 min", "3rd": "9.5\xa0ms"}
MIXED = ["95 (99.0)", "1,333 (95.7)", "failed", "−2.5 ± 0.1", "<0.001", "240 (80.1)"]


@pytest.fixture(scope="module")
def markup(tmp_path_factory):
    skill = {f"model_{i:02}": 0.9 - abs(i - 11) / 50 for i in range(16)}
    view = ExperimentView(
        write_experiment(tmp_path_factory.mktemp("results"), skill=skill, datasets=5)
    )
    mixed = doc.Table("mixed", "", [doc.Column("Size")], [[text] for text in MIXED])
    times = doc.Table("times", "", [doc.Column("Place"), doc.Column("Fit")], list(TIMES.items()))
    diagram = across.diagram(view)
    document = doc.Document("A page", [scores.score_tables(view), mixed, times, diagram])
    return to_html(document, {diagram.key: picture(diagram)}).decode()


@pytest.fixture
def page(browser, markup):
    page = browser.new_page(viewport=PHONE)
    page.set_content(markup)
    return page


def test_a_cell_sorts_by_the_number_that_it_starts_with(page):
    page.locator("#mixed th").click()
    assert page.locator("#mixed td").all_inner_texts() == [MIXED[i] for i in (1, 5, 0, 4, 3, 2)]


def test_the_first_place_comes_first_and_times_sort_by_their_unit(page):
    places = page.locator("#times td:first-child")
    page.locator("#times th", has_text="Place").click()
    assert places.all_inner_texts() == ["1st", "2nd", "3rd", "10th"]
    page.locator("#times th", has_text="Fit").click()
    assert places.all_inner_texts() == ["10th", "1st", "2nd", "3rd"]


def test_a_table_says_how_many_columns_are_out_of_view(page):
    page.locator(".by-metric .scroll:visible").evaluate("frame => { frame.scrollLeft = 0; }")
    boxes = [each.bounding_box() for each in page.locator(".by-metric th:visible").all()]
    hidden = sum(box["x"] + box["width"] > PHONE["width"] - 8 for box in boxes)
    page.get_by_text(f"Scroll sideways: {hidden} more columns →").first.wait_for(timeout=5000)
    assert page.locator("#times .hint").is_hidden()


def test_the_best_model_starts_on_the_screen(page):
    stub = page.locator(".by-metric th:visible").first.bounding_box()
    best = page.locator("th:visible", has_text="model_11").bounding_box()
    assert stub["x"] + stub["width"] <= best["x"] < best["x"] + best["width"] <= PHONE["width"]


def test_another_metric_keeps_the_sort_and_the_scroll(page):
    frame = page.locator(".by-metric .scroll:visible")
    for _ in range(2):
        frame.locator("th", has_text="model_05").click()
    scrolled = frame.evaluate("frame => frame.scrollLeft")
    page.get_by_label("Metric").select_option("MCC")
    assert "MCC" in page.locator(".by-metric figcaption:visible").inner_text()
    assert frame.evaluate("frame => frame.scrollLeft") == scrolled > 0
    values = [
        float(text.split()[0]) for text in frame.locator("tbody td:nth-child(7)").all_inner_texts()
    ]
    assert values == sorted(values)


def test_a_figure_is_whole_on_a_phone_until_a_tap_enlarges_it(page):
    page.wait_for_selector(".picture.small")
    assert page.locator("img").bounding_box()["width"] < PHONE["width"]
    page.locator("img").click()
    assert page.locator("img").bounding_box()["width"] > 96 * doc.FULL_WIDTH
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
