"""One awkward report, read back from the PDF, from a real TeX and from a real browser."""

import re
import subprocess
from xml.etree import ElementTree

import pytest
from report.synthetic import AWKWARD, write_experiment

from ensembench.report import document as doc
from ensembench.report import names
from ensembench.report.build import build_report
from ensembench.report.render import latex, render
from ensembench.report.render.panels import panels
from ensembench.report.render.pictures import drawn

NAMES = [AWKWARD, "Müller Жук γ", r'_$x^2$ \b{} "q" --', "[*]@ref</script>"]
SQUARE = doc.Math("x^2", "x^2")
LONG = "W" * 90


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    skill = {name: 0.9 - i / 100 for i, name in enumerate([*NAMES, LONG])}
    skill |= {f"gradient_boosting_{i}": 0.5 + i / 100 for i in range(17)}
    options = {"skill": skill, "datasets": ["a", AWKWARD, LONG], "splits": 3, "focus": AWKWARD}
    failed = [("a", LONG, 0)]
    results = write_experiment(folder / "results", "Odd & name", failed=failed, **options)
    build_report(folder / "results", folder / "report")
    return results, folder / "report"


def pdf_text(program, path, *options):
    command = [program("pdftotext"), *options, path, "-"]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


def assert_within_the_margins(program, path):
    words = re.findall(
        r'xMin="([\d.-]+)" yMin="\S+" xMax="([\d.]+)" yMax="([\d.]+)"',
        pdf_text(program, path, "-bbox"),
    )
    assert len(words) > 100
    assert all(
        55 < float(left) < float(right) < 540 and float(foot) < 815 for left, right, foot in words
    )


@pytest.mark.slow
def test_the_pdf(built, program):
    text = pdf_text(program, built[1] / "report.pdf", "-layout")
    assert [name for name in NAMES if name not in text] == []
    assert_within_the_margins(program, built[1] / "report.pdf")


@pytest.mark.slow
def test_figures_keep_names_as_typed(built, program):
    [diagram] = built[1].glob("figures/*critical-difference.pdf")
    text = pdf_text(program, diagram)
    assert [name for name in NAMES if name not in text] == []
    for svg in built[1].glob("figures/*.svg"):
        assert ElementTree.parse(svg).getroot().tag.endswith("svg")


@pytest.mark.slow
def test_latex_compiles_with_nothing_off_the_page(built, program, tmp_path):
    options = ["-interaction=nonstopmode", "-halt-on-error", f"-output-directory={tmp_path}"]
    done = subprocess.run(
        [program("pdflatex"), *options, "all.tex"], cwd=built[1], capture_output=True
    )
    log = (tmp_path / "all.log").read_text(errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert "Overfull" not in log
    included = re.findall(r"\\input\{(.*)\}", (built[1] / "all.tex").read_text())
    assert included == sorted(p.relative_to(built[1]).as_posix() for p in built[1].glob("*/*.tex"))
    text = pdf_text(program, tmp_path / "all.pdf", "-layout").replace(" ", "")
    assert [name for name in NAMES if name.replace(" ", "") not in text] == []
    assert_within_the_margins(program, tmp_path / "all.pdf")


@pytest.mark.browser
@pytest.mark.slow
def test_the_page_in_a_browser(built, program):
    from playwright.sync_api import sync_playwright

    results, report = built
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((report / "report.html").as_uri())
        choice = page.locator(".by-metric")
        table = choice.locator("table:visible")
        headers = table.locator("th").all_inner_texts()
        assert set(NAMES) < set(headers)

        def sort_by(name):
            table.locator("th").nth(headers.index(name)).click()
            return [row[7:] for row in table.locator("tbody td:first-child").all_inner_texts()]

        choice.get_by_label("Metric").select_option("MCC")
        assert "Mean test MCC" in choice.locator("figcaption:visible").inner_text()
        means = results.scores.groupby(["model", "dataset"])["mcc"].mean()
        assert sort_by(AWKWARD) == list(means[AWKWARD].sort_values(ascending=False).index)
        assert sort_by(AWKWARD) == list(means[AWKWARD].sort_values().index)
        assert sort_by(LONG)[-1] == sort_by(LONG)[-1] == "a"  # the gap stays last
        assert table.locator("tr").last.inner_text().startswith("Average Rank")
        widths = page.evaluate("[...document.images].map((image) => image.naturalWidth)")
        assert len(widths) == 2
        assert all(widths)
        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 400
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert errors == []


def test_maths_references_and_pseudo_code(program, tmp_path):
    source = doc.Reference("book", ["A. Author. ", doc.Emph("A book"), "."])
    blocks = [
        doc.Heading("One"),
        doc.Heading("Two", 2, key="two"),
        doc.Paragraph([SQUARE, " ", doc.Ref("e"), ", ", doc.Ref("two"), " ", doc.Cite(source)]),
        doc.Equation(doc.Math("sum_i x_i", r"\sum_i x_i"), key="e"),
        doc.Algorithm("a", "Boost", ["Input"], [(0, doc.Strong("for")), (1, SQUARE)]),
        doc.Items([doc.Code("a`b"), doc.Ref("a")], numbered=True),
    ]
    pdf, page = render(doc.Document("Title", blocks, contents=True))
    (tmp_path / "d.pdf").write_bytes(pdf)
    html = page.decode()
    for text in (pdf_text(program, tmp_path / "d.pdf"), re.sub("<.*?>", "", html)):
        words = " ".join(text.split())
        assert "Equation 1, Section 1.1 [1]" in words
        assert "A. Author. A book." in words
    assert html.count('role="img"') == 3
    assert set() < set(re.findall(r'href="#(.*?)"', html)) <= set(re.findall(r'id="(.*?)"', html))
    with pytest.raises(ValueError, match="refers to 'nowhere'"):
        render(doc.Document("Title", [doc.Paragraph(doc.Ref("nowhere"))]))


def test_panels_hold_every_cell_once():
    columns = [doc.Column(f"column {j}") for j in range(30)]
    rows = [[f"{i}/{j}" for j in range(30)] for i in range(130)]
    table = doc.Table("t", "", columns, rows, footer=[["foot"] * 30])
    parts = panels(table)
    shown = [cell.text for part in parts for row in part.rows for cell in row[1:]]
    assert sorted(shown) == sorted(text for row in rows for text in row[1:])
    assert all(row[0].text.endswith("/0") for part in parts for row in part.rows)
    assert sum(len(row) - 1 for part in parts for row in part.footer) == 29
    assert latex.table(table).count(r"\label") == 1


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["twocolumn", "onecolumn"])
def test_tables_suit_a_journals_page_at_seven_points_or_more(program, tmp_path, layout):
    models = ["logistic", "bagging", "random_forest", "adaboost", "stacking", "gradient_boosting"]
    row = ["04.77% hypothyroid", *[doc.Cell("85.1 ± 12.3", mark="†")] * 7]
    row.append(doc.Cell("95.1 ± 12.3", bold=True))
    tables = {
        "eight": ([doc.Column(name) for name in ["Dataset", *models, "xgboost", "lightgbm"]], row),
        "grids": (
            [doc.Column("Name"), doc.Column("Grid", "left", True)],
            ["knn", "k: 1, 3; " * 40],
        ),
        "small": ([doc.Column("Model"), doc.Column("Rank")], ["knn", "1.5"]),
    }
    sources = [latex.table(doc.Table(key, "", head, [row])) for key, (head, row) in tables.items()]
    floats = [re.findall(r"begin\{(table\*?)\}", source) for source in sources]
    assert floats == [["table*"], ["table*"], ["table"]]
    opening = rf"\documentclass[{layout}]{{article}}\usepackage{{booktabs,graphicx}}"
    body = "".join([opening, r"\begin{document}Text.", *sources, r"\end{document}"])
    (tmp_path / "t.tex").write_text(body, encoding="utf-8")
    subprocess.run([program("pdflatex"), "-interaction=batchmode", "t"], cwd=tmp_path, check=True)
    assert "Overfull" not in (tmp_path / "t.log").read_text(errors="replace")
    command = [program("pdftohtml"), "-xml", "-stdout", "-zoom", "3", tmp_path / "t.pdf"]
    page = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    assert min(map(int, re.findall(r'<fontspec[^>]* size="(\d+)"', page))) >= 3 * 7
    boxes = re.findall(r'<text top="\d+" left="(-?\d+)" width="(\d+)"', page)
    assert all(100 < int(left) < int(left) + int(width) < 1700 for left, width in boxes)


def test_keys_are_safe_and_distinct():
    texts = [
        "a b",
        "a_b",
        "a-b",
        "A_b",
        "a--b",
        "../a",
        "é",
        "中",
        "文",
        "",
        "nul",
        "x" * 300,
        "x" * 301,
    ]
    keys = [names.key(text) for text in texts] + [names.key("a", "b")]
    assert len({key.lower() for key in keys}) == len(keys)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,60}", key) and key != "nul" for key in keys)


def test_logarithmic_ticks_are_not_left_as_mathtext():
    with drawn(
        doc.Figure("f", "", lambda canvas: canvas.subplots().semilogx([1e-5, 1], [0, 1]))
    ) as canvas:
        labels = {label.get_text() for label in canvas.axes[0].get_xticklabels()}
    assert {"10⁻⁵", "0.01", "1"} <= labels
