"""A manuscript, from its Markdown to its document. Expected numbers come from plain pandas."""

import re

import numpy as np
import pytest
from PIL import Image
from report.synthetic import AWKWARD, write_experiment
from scipy import stats
from studies import tiny

from ensembench.core.errors import InputError
from ensembench.report import document as doc
from ensembench.report.chapter import open_chapter
from ensembench.report.manuscript.paper import read_paper
from ensembench.report.manuscript.source import Source
from ensembench.results.studies import read_studies

MARKUP = "*a* $b$ [@c] `d` {{ e }} <!-- | \\f"
SKILL = {"stump": 0.6, "tree": 0.7, "twin": 0.7, "xgboost": 0.8, AWKWARD: 0.65, MARKUP: 0.62}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return write_experiment(tmp_path_factory.mktemp("results"), "e", skill=SKILL, datasets=12)


@pytest.fixture(scope="module")
def chapter(results):
    return open_chapter(results.folder, "e")


@pytest.fixture
def read(tmp_path, chapter):
    def read(text, encoding="utf-8"):
        (tmp_path / "paper.md").write_bytes(text.encode(encoding))
        return read_paper(Source(tmp_path), ["e"], lambda _: chapter)

    return read


def said(paper):
    paragraphs = (b for b in paper.document.blocks if isinstance(b, doc.Paragraph))
    return " ¶ ".join(doc.plain(block.text) for block in paragraphs).replace("\xa0", " ")


def marked(paper):
    texts = [block.text for block in paper.document.blocks if isinstance(block, doc.Paragraph)]
    return doc.plain([piece for piece in doc.inlines(texts) if isinstance(piece, doc.Stale)])


def test_numbers_are_those_of_the_results(read, results):
    means = results.scores.pivot_table("accuracy", "dataset", "model")
    f1 = results.scores.query("model == 'tree' and dataset == 'd3'")["f1"].mean()
    p = stats.wilcoxon(means["tree"], means["twin"]).pvalue
    paper = read(
        '{{ score("e", "xgboost") }} {{ score("e", "tree", "d3", metric="f1") }} '
        '{{ (score("e", "xgboost") - score("e", "stump"))|fixed }} {{ rank("e", "stump") }} '
        '{{ place("e", "xgboost") }} {{ compare("e", "tree", "twin", family="pair").p }} '
        '{{ datasets("e")|length }} {{ ranking("e", models=["stump", "tree"]) }}'
    )
    gap = 100 * (means["xgboost"] - means["stump"]).mean()
    rank = means.rank(axis=1, ascending=False)["stump"].mean()
    assert said(paper) == (
        f"{100 * means['xgboost'].mean():.1f} {100 * f1:.1f} {gap:.1f} {rank:.2f} 1st {p:.3f} 12 "
        "tree and stump"
    )


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [("xgboost", "stump", True), ("stump", "xgboost", False), ("tree", "twin", False),
     ("twin", "tree", False)],
)  # fmt: skip
def test_beats_means_significantly(read, first, second, expected):
    assert said(read(f'{{{{ beats("e", "{first}", "{second}") }}}}')) == str(expected)


def test_a_failed_claim_is_kept_marked_and_named(read, tmp_path):
    paper = read(
        "---\ntitle: T\n---\n<!-- two\nlines -->\n"
        '{% call claim(beats("e", "xgboost", "stump")) %}It wins.{% endcall %}\n'
        '{% call claim(beats("e", "stump", "xgboost")) %}\nThe stump\nwins.\n{% endcall %}\nEnd.'
    )
    assert paper.stale == [
        f"{tmp_path / 'paper.md'}, line 7: the results no longer support “The stump wins.”"
    ]
    assert re.fullmatch(r"The stump wins\. +\[stale: .*paper\.md, line 7\]", marked(paper))
    assert re.fullmatch(r"It wins\. The stump wins\..*\] End\.", said(paper))


def test_an_included_file_has_its_own_lines(read, tmp_path):
    (tmp_path / "part.md").write_text("\n\n{% call claim(false) %}No.{% endcall %}")
    [line] = read('{% include "part.md" %}').stale
    assert line.startswith(f"{tmp_path / 'part.md'}, line 3:")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{{ score("e", "xgbost") }}', "Did you mean 'xgboost'"),
        ('{{ score("f", "tree") }}', "no experiment 'f'"),
        ('{{ scor("e", "tree") }}', "Did you mean 'score'"),
        ('{{ score("e", tree) }}', "there is no 'tree'"),
        ('{{ score("e", "tree", metric="f2") }}', "no metric 'f2'"),
        ('{{ score("e", "tree", metrik="f1") }}', "Did you mean 'metric'"),
        ('{{ score("e", "tree", "d77") }}', "no dataset 'd77'"),
        ('{% call claim(beats("e", "tre", "stump")) %}x{% endcall %}', "Did you mean 'tree'"),
        ('{% call claim(compare("e", "tree", "stump")) %}x{% endcall %}', "true or false"),
        ('{% call claim(compare("e", "tree", "stump").beter) %}x{% endcall %}', "beter"),
        ('{{ table("e", "scoers") }}', "Did you mean 'scores'"),
        ('{{ table("e", "ranks") }}{{ table("e", "ranks") }}', "twice"),
        ("{% if %}", "Expected an expression"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("See [#nowhere].", "nothing is labelled 'nowhere'"),
        ("See [@nobody].", "no entry 'nobody'"),
        (r"$\alpah$", r"unknown command \\alpah"),
        (r"$\frac{a$", "cannot be read"),
        ("$50% a$", "cannot hold a bare %"),
        ("![x](absent.png)", "cannot show absent.png"),
        ("{{ score.__globals__ }}", "may not"),
        ('{{ "".__class__.__mro__ }}', "may not"),
        ('{{ figure("e", "time")[0].exhibit }}', "may not"),
        ('{% include "../secret" %}', "outside"),
        ('{{ csv("../secret") }}', "outside"),
    ],
)
def test_a_mistake_names_its_file_and_line(read, text, message):
    with pytest.raises(InputError, match=rf"paper\.md, line 6: .*{message}"):
        read(f"---\ntitle: T\n---\nFirst.\n\n{text}\n\nLast.")


@pytest.mark.parametrize(
    ("front", "message"),
    [("title: a: b", "line 2: .*quotes"), ("date: 1\ntitel: a", "line 3: .*Did you mean 'title'")],
)
def test_a_mistake_in_the_front_matter(read, front, message):
    with pytest.raises(InputError, match=message):
        read(f"---\n{front}\n---\n")


def test_a_declared_model_that_left_the_config_is_a_marked_gap(read):
    paper = read(
        "---\nnames: {gone: Gone, tree: a tree}\n---\n"
        '{{ (score("e", "gone") - 1)|fixed }} and {{ name("tree") }}\n'
        '{{ table("e", "scores", models=["gone", "tree"]) }}'
    )
    assert (said(paper), marked(paper)) == ("?? and a tree", "??")
    assert [re.search(r"line (\d+): .*'gone'", line)[1] for line in paper.stale] == ["4", "5"]
    assert [column.header for column in paper.document.blocks[1].first.columns] == [
        "Dataset",
        "a tree",
    ]


def test_names_stay_text_in_prose_headings_and_tables(read):
    paper = read(
        '{% for m in models("e") if m|length > 9 %}\n# {{ m }}\n\n*{{ m }}*\n\n'
        "| a | b |\n|-|-|\n| {{ m }} | 1 |\n\n{% endfor %}"
    )
    headings, paragraphs, tables = (paper.document.blocks[start::3] for start in range(3))
    assert {doc.plain(heading.text) for heading in headings} == {AWKWARD, MARKUP}
    assert {doc.plain(paragraph.text) for paragraph in paragraphs} == {AWKWARD, MARKUP}
    assert {doc.plain(table.rows[0][0]) for table in tables} == {AWKWARD, MARKUP}


def test_markdown(read, tmp_path):
    (tmp_path / "r.bib").write_text(
        r"@article{k, author={Jo M{\"u}ller}, title={On SVMs}, journal={J. ML}, year=2001}"
        "@online{w, title={A page}, date={2020}}"
    )
    Image.new("RGB", (300, 150)).save(tmp_path / "my plot.png")
    paper = read(
        "---\nauthor: [A, {name: B, affiliation: C}]\ndate: 2021-03-04\n---\n"
        "# Title\n\n## Abstract\n\nShort.\n\n## One {#one}\n\n"
        "It costs $5 or $6, with $x_{{ 2 }}$ [@k; @w]:\n$$\\frac{a}{b}$$ (eq)\n"
        "- a\n  - b\n\n"
        "Table: Mine {#t}\n\n| m | s |\n|:-|-:|\n"
        "{% for n in [1, 2] %}\n| x | {{ n }} |\n{% endfor %}\n\n"
        "![A plot](<my plot.png>){#p}\n\n"
        "Algorithm: Go {#a}\nInput\n\n1. for\n   1. do\n\n\\appendix\n\n## Two\n\n[#one] [#eq] [#p]"
    ).document
    assert (paper.title, doc.plain(paper.abstract)) == ("Title", "Short.")
    assert (paper.authors, paper.date) == (["A", "B, C"], "2021-03-04")
    heading, text, equation, items, table, figure, algorithm, appendices, *_ = paper.blocks
    assert (heading.level, appendices) == (1, doc.Appendices())
    pieces = list(doc.inlines(text.text))
    assert doc.plain(pieces).startswith("It costs $5 or $6, with x_2")
    cited = [doc.plain(p.reference.text) for p in pieces if isinstance(p, doc.Cite)]
    assert cited == ["J. Müller. On SVMs. J. ML, 2001.", "A page. 2020."]
    assert equation.formula == doc.Math("frac(a, b)", r"\frac{a}{b}")
    assert doc.plain(items.below[0].items) == "b"
    assert [doc.plain(row) for row in table.rows] == ["x1", "x2"]
    assert (doc.plain(table.caption), table.columns[1].align) == ("Mine", "right")
    assert figure.size == (2, 1)
    assert [(indent, doc.plain(step)) for indent, step in algorithm.steps] == [
        (0, "for"),
        (1, "do"),
    ]


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("from US$5 to US$10", []),
        ("$5-$10, or $5/$6", []),
        ("5$-10$", []),
        ("US$5 (in US$), and not AU$.", []),
        ("US${{ 5 }} to US${{ 10 }}", []),
        ("$5 ($x$)", ["x"]),
        ("US$5 for $n$ rows", ["n"]),
        (r"5$\times$2, $\pm$5, 10$^3$, F$1$, $2 n$", [r"\times", r"\pm", "^3", "1", "2 n"]),
        ("$n = {{ 45211 }}$", ["n = 45{,}211"]),
    ],
)
def test_a_price_is_no_formula(read, text, formulas):
    pieces = list(doc.inlines(read(text).document.blocks[0].text))
    assert [piece.latex for piece in pieces if isinstance(piece, doc.Math)] == formulas
    dollars = sum(piece.count("$") for piece in pieces if isinstance(piece, str))
    assert dollars == text.count("$") - 2 * len(formulas)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it(read, encoding):
    text = "---\ntitle: Présentation générale\n---\nÉté, déjà\n{% if true %}\nvu.\n{% endif %}\n"
    assert read(text.replace("\n", "\r\n"), encoding).document == read(text).document


def test_a_loss_is_printed_as_it_is_and_lower_wins(tmp_path):
    results = write_experiment(tmp_path, "e", skill={"a": 0.3, "b": 0.5}, datasets=8)
    chapter = open_chapter(results.folder, "e")
    scores = chapter.experiment.results.scores
    scores["log_loss"] = scores["accuracy"]
    (tmp_path / "paper.md").write_text(
        '{% set s = select("e", metric="log_loss") %}{{ score(s, "a") }} {{ beats(s, "a", "b") }}'
    )
    paper = read_paper(Source(tmp_path), ["e"], lambda _: chapter)
    mean = scores.groupby("model")["log_loss"].mean()["a"]
    assert said(paper) == f"{mean:.3f} True"


@pytest.mark.slow
def test_the_numbers_of_studies(tmp_path):
    folder = tiny.run(tiny.config(), tmp_path).folder
    stored = read_studies(folder)
    nested = [r for r in stored["nested"].records if r["cell"]["model"] == "svm"]
    folds = [
        record["test_accuracy"]
        for record in stored["search"].records
        if record["cell"].items() >= {"dataset": "moons", "model": "nu"}.items()
        and "split" in record["cell"]
    ]
    (tmp_path / "paper.md").write_text(
        '{% set s = select("tiny", study="nested") %}{{ score(s, "svm", metric="f1") }} '
        '{{ candidate("tiny", "nu", study="search", dataset="moons").test }} '
        '{{ figure("tiny", "nu", study="search", dataset="moons") }}'
    )
    paper = read_paper(Source(tmp_path), ["tiny"], lambda _: open_chapter(folder, "tiny"))
    best = np.nanmax(np.array(folds, dtype=float).mean(axis=0))
    assert said(paper) == f"{100 * np.mean([r['f1'] for r in nested]):.1f} {100 * best:.1f}"
    assert isinstance(paper.document.blocks[-1], doc.Figure)
