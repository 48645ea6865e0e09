"""Starter papers and the shipped one. Expected numbers come from plain pandas and SciPy."""

import html
import json
import re
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from report.synthetic import AWKWARD, write_experiment
from scipy import stats
from studies import tiny

from ensembench.core.errors import InputError
from ensembench.core.resources import bundled
from ensembench.report import document as doc
from ensembench.report.chapter import Chapter, open_chapter
from ensembench.report.manuscript.paper import read_paper
from ensembench.report.manuscript.source import Source
from ensembench.report.manuscript.starter import write_shipped, write_starter
from report import real

pytestmark = pytest.mark.slow

SKILL = {"mine": 0.75, "fourier_boost": 0.85, "stump": 0.6, "twin": 0.75}


def read(folder, results):
    chapter = cache(lambda name: open_chapter(results / name, name))
    return read_paper(Source(folder), [path.name for path in results.iterdir()], chapter)


def started(tmp_path, *names):
    write_starter(tmp_path / "results", names, tmp_path / "paper")
    paper = read(tmp_path / "paper", tmp_path / "results")
    assert paper.stale == []
    return paper


def said(paper):
    texts = (b.items if isinstance(b, doc.Items) else getattr(b, "text", "")
             for b in paper.document.blocks)  # fmt: skip
    return " ".join(" ".join(map(doc.plain, texts)).split())


def rows_of(paper, header):
    tables = (b for b in paper.document.blocks if isinstance(b, doc.Table))
    table = next(t for t in tables if header in [doc.plain(c.header) for c in t.columns])
    return [[doc.plain(cell.text) for cell in doc.cells(row)] for row in table.rows]


def write_against(results, skill):
    """Ten datasets, of which `sonar` has the leaderboard's name and rows, and `wine` its name."""
    names = ["sonar", "wine", *(f"d{i}" for i in range(8))]
    folder = write_experiment(results, "e", skill=skill, datasets=names, splits=2).folder
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["against"] = {"name": "board", "rivals": list(skill)[1:], "cpu": "another"}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    facts = pd.read_csv(folder / "datasets.csv")
    facts.assign(rows=[208, *[100] * 9]).to_csv(folder / "datasets.csv", index=False)
    tried = {"dataset": "d0", "model": "stump", "strategy": "none", "split": 0, "params": "{}"}
    inner = pd.read_csv(folder / "inner_cv.csv.gz")
    tried = pd.DataFrame([tried | {"candidate": n, "mean_score": 0.5} for n in range(3)])
    tried.reindex(columns=inner.columns).to_csv(folder / "inner_cv.csv.gz", index=False)
    return pd.read_csv(folder / "scores.csv").pivot_table("accuracy", "dataset", "model")


def test_a_starter_is_about_its_authors_model(tmp_path):
    means = write_against(tmp_path / "results", SKILL)
    paper = started(tmp_path, "e")
    ranks = means.rank(axis=1, ascending=False)
    margin = 100 * (means["mine"] - means.drop(columns="mine").max(axis=1))
    assert stats.wilcoxon(means["mine"], means["twin"]).pvalue > 0.05
    for expected in (
        f"of 4 by average rank ({ranks['mine'].mean():.2f})",
        "Tuned, mine is rated",
        "It is significantly better than stump. It is significantly worse than fourier_boost. "
        "The data do not separate it from twin,",
        f"It comes first on none of them. It does best on {margin.idxmax()} "
        f"(−{-margin.max():.1f} points against fourier_boost), and worst on {margin.idxmin()}",
        "fourier_boost were chosen while watching the scores on 1 of these datasets",
        "from 1 to 3 settings each, and mine tried 1.",
        "timed on another CPU",
    ):
        assert expected in said(paper)
    assert "first place" not in said(paper)
    places = {row[0]: int(row[1][0]) for row in rows_of(paper, "Best other")}
    assert places == ranks["mine"].to_dict()

    write_against(tmp_path / "results", SKILL | {"mine": 0.95})
    stale = "\n".join(read(tmp_path / "paper", tmp_path / "results").stale)
    for claim in ("mine comes 1st", "mine is rated", "better than", "worse than", "first on none"):
        assert claim in stale


def test_a_starter_takes_several_experiments_and_replaces_nothing(tmp_path):
    results = tmp_path / "results"
    write_experiment(results, "a", skill=SKILL, datasets=1, custom=["mine"])
    write_experiment(results, "b", skill=SKILL, datasets=4, focus="twin",
                     failed=[(f"d{i}", "twin", 0) for i in range(3)])  # fmt: skip
    paper = started(tmp_path, "a", "b", "a")
    assert paper.document.title == "An evaluation of mine and twin"
    assert "twin has no place" in said(paper)
    assert said(paper).count("mine against its rivals") == 1
    before = (tmp_path / "paper/paper.md").read_bytes()
    with pytest.raises(InputError, match="is there already"):
        write_starter(results, ["b"], tmp_path / "paper")
    assert (tmp_path / "paper/paper.md").read_bytes() == before


def test_each_strategy_has_its_section(tmp_path):
    strategies = {"none": 0, "smote": 0.1}
    write_experiment(tmp_path / "results", "e", skill=SKILL, strategies=strategies, focus="twin")
    text = said(started(tmp_path, "e"))
    assert re.findall(r"twin against its rivals, under the strategy (\w+)", text) == [*strategies]
    assert "the test has too few scores to decide" in text


def test_errors_in_different_units_are_never_averaged_or_subtracted(tmp_path):
    random, datasets = np.random.default_rng(0), []
    for name, unit in {"big": 1e6, "tiny": 1e-3}.items():
        x = random.normal(size=90)
        frame = pd.DataFrame({"x": x, "id": range(90), "y": unit * (x + random.normal(0, 0.3, 90))})
        datasets.append(real.saved(frame, tmp_path / f"{name}.csv", target="y"))
    view = real.run(tmp_path, datasets=datasets, models=["mean", "linear", "stump"], focus="stump")
    rmse = view.results.scores.pivot_table("rmse", "dataset", "model")
    behind = 100 * (1 - rmse["linear"] / rmse["stump"])
    paper = started(tmp_path, "trial")
    assert f"with a mean RMSE {behind.mean():.1f}% behind the best" in said(paper)
    assert view.results.findings("big")[0].text in said(paper)
    for dataset, _, score, rival, _, difference in rows_of(paper, "Best other"):
        assert float(score.replace(",", "")) == pytest.approx(rmse.at[dataset, "stump"], rel=0.005)
        assert (rival, difference) == ("linear", f"+{behind[dataset]:.1f}%")
    (tmp_path / "paper/paper.md").write_text('{{ compare("trial", "stump", "linear") }}')
    text = said(read(tmp_path / "paper", tmp_path / "results"))
    assert text.startswith(f"+{behind.mean():.1f}%, 0/0/2")


@pytest.mark.parametrize("kind", ["one dataset", "one model", "studies"])
def test_there_is_a_starter_for_any_experiment(tmp_path, kind):
    results, name = tmp_path / "results", "e"
    if kind == "studies":
        name = tiny.run(tiny.config(), results).name
    elif kind == "one dataset":
        write_experiment(results, name, skill={"a": 0.8, "b": 0.5}, datasets=1)
    else:
        write_experiment(results, name, skill={"a": 0.8}, datasets=2, splits=2)
    paper = started(tmp_path, name)
    shown = len(list(doc.exhibits(paper.document.blocks)))
    if kind == "studies":
        assert shown == len(open_chapter(results / name, name).exhibits)
    else:
        assert "The first place goes to a" in said(paper)
    assert ("It is significantly better" in said(paper)) == (kind == "one dataset")


def test_a_starter_builds_in_every_format_with_names_as_text(tmp_path, cli, program):
    odd, report = r'"q" {{ x }} {#y} <!-- \z é', tmp_path / "report"
    write_experiment(tmp_path / "results", "Odd & *name*", skill={AWKWARD: 0.8, odd: 0.6},
                     datasets=7, splits=2, custom=[AWKWARD])  # fmt: skip
    write_experiment(tmp_path / "results", "two", skill={"a": 0.8}, datasets=1, splits=2)
    assert cli("report", "--starter", "Odd & *name*", "--starter", "two")[::2] == (0, "")
    tex = [program("pdflatex"), "-interaction=batchmode", "-halt-on-error", "paper"]
    for _ in range(2):
        subprocess.run(tex, cwd=report, check=True, capture_output=True)
    assert "undefined" not in (report / "paper.log").read_text(errors="replace")
    texts = [html.unescape(re.sub("<.*?>", "", (report / "report.html").read_text("utf-8")))]
    for pdf in ("report.pdf", "paper.pdf"):
        command = [program("pdftotext"), "-layout", report / pdf, "-"]
        texts.append(subprocess.run(command, capture_output=True, encoding="utf-8").stdout)
    expected = f"{AWKWARD} comes 1st", f"better than {odd}", "2 Odd & *name*", "goes to a"
    for text in texts:
        assert [e for e in expected if "".join(e.split()) not in "".join(text.split())] == []


def test_the_shipped_paper_names_the_experiments_that_it_lacks(tmp_path):
    with pytest.raises(InputError, match="needs the results of balanced and imbalanced"):
        write_shipped(tmp_path / "results", tmp_path / "paper")
    assert not (tmp_path / "paper").exists()
    with pytest.raises(InputError, match="no results of balanced and imbalanced"):
        read_paper(Source(bundled("paper")), [], None)


def test_the_shipped_paper_follows_a_students_own_files_and_models():
    @cache
    def chapter(name):
        results = open_chapter(bundled("results") / name, name).results
        kept = results.scores.query("model != 'xgboost'")
        kept = kept[~kept["dataset"].isin(["splice", "car-good", "vowel0"])]
        datasets = results.datasets.assign(bundled=False, credit="", caveats="")
        return Chapter(replace(results, scores=kept, datasets=datasets))

    source = Source(bundled("paper"))
    paper = read_paper(source, source.experiments, chapter)
    for lost in ("model 'xgboost'", "dataset 'splice'"):
        assert any(re.search(rf"paper\.md, line \d+: .*no {lost}", line) for line in paper.stale)
    assert {"sampling", "kernel_study"} < set(paper.lacks)
    assert not re.search("car-good|vowel0|KEEL", said(paper) + "".join(paper.stale))
