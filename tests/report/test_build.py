import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from report.synthetic import write_experiment

from ensembench.cli import main
from ensembench.core.errors import InputError
from ensembench.report import exhibit_files
from ensembench.report.build import build_report, refresh_report
from ensembench.report.folder import INDEX, check_writable, digest
from ensembench.report.render import fonts


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def report(tmp_path):
    return tmp_path / "report"


def small(results, name, model="tree", score=0.7):
    return write_experiment(results, name, skill={model: score}, datasets=1, splits=2)


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


@pytest.mark.slow
def test_refreshing_and_drawing_in_other_processes_give_the_same_bytes(
    results, tmp_path, monkeypatch
):
    small(results, "one")
    assert refresh_report(results, tmp_path / "a", "one") == tmp_path / "a" / "report.pdf"
    small(results, "two")
    assert refresh_report(results, tmp_path / "a", "two") == tmp_path / "a/experiments/two.pdf"
    monkeypatch.setattr(exhibit_files, "_WORTH_WORKERS", 2)
    monkeypatch.setattr(exhibit_files, "cpu_count", lambda: 2)
    moved = shutil.copytree(results, tmp_path / "elsewhere")
    build_report(moved, tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.slow
def test_several_experiments_get_an_overview_that_leads_to_their_reports(results, report):
    for name in ("one", "two"):
        small(results, name, score=0.9)
    build_report(results, report)
    page = (report / "report.html").read_text("utf-8")
    assert page.count("<table>") == 1
    links = re.findall(r'<a href="([^#].*?)">', page)
    assert links == ["experiments/one.html", "experiments/two.html"]
    assert all((report / link).is_file() for link in links)


@pytest.mark.slow
def test_a_script_that_no_font_has_is_warned_of_each_time(results, report, capsys, monkeypatch):
    monkeypatch.setattr(fonts, "_installed", list)
    small(results, "one", model="森林")
    for _ in range(2):
        build_report(results, report)
        assert capsys.readouterr().err.count("no font on this machine has 森 林") == 1
    small(results, "one", model="Λόγος")
    build_report(results, report)
    assert capsys.readouterr().err == ""


@pytest.mark.slow
def test_only_our_own_stale_files_are_removed(results, report, tmp_path):
    small(results, "one")
    (results / "tasks").mkdir()
    (results / "benchmark.csv").write_text("x")
    build_report(results, report)
    for name in ("tables/mine.tex", "tables/one--grids.tex", "../outside"):
        (report / name).write_text("the user's")
    index = json.loads((report / INDEX).read_text())
    index["parts"]["one"]["files"]["../outside"] = digest(b"the user's")
    (report / INDEX).write_text(json.dumps(index))
    (results / "one").rename(results / "two")
    build_report(results, report)
    kept = {name for name in contents(report) if "two" not in name}
    assert kept == {
        INDEX,
        "all.tex",
        "report.pdf",
        "report.html",
        "tables/mine.tex",
        "tables/one--grids.tex",
    }
    assert (tmp_path / "outside").exists()


@pytest.mark.slow
def test_a_damaged_experiment_stops_a_build_but_not_anothers_refresh(results, report, capsys):
    small(results, "good")
    (small(results, "bad").folder / "scores.csv").write_text("nonsense")
    with pytest.raises(InputError, match=r"scores\.csv"):
        build_report(results, report)
    assert not report.exists()
    assert refresh_report(results, report, "good").is_file()
    assert "leaves out bad" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["report.pdf", "report.html", "all.tex", "tables/one--scores.tex"])
def test_a_file_that_is_not_ours_is_never_overwritten(results, report, name):
    small(results, "one")
    (report / name).parent.mkdir(parents=True)
    (report / name).write_text("my thesis")
    with pytest.raises(InputError, match=rf"{name} was not written by.*--report.*--replace"):
        check_writable(report, "one")
    check_writable(report, "one", replace=True)
    assert contents(report) == {name: b"my thesis"}


@pytest.mark.slow
def test_an_edited_file_is_replaced_only_with_consent(results, report):
    small(results, "one")
    refresh_report(results, report, "one")
    check_writable(report, "one")
    (report / "all.tex").write_text("edited")
    before = contents(report)
    small(results, "one", score=0.6)
    for attempt in (
        lambda: check_writable(report, "one"),
        lambda: refresh_report(results, report, "one"),
        lambda: build_report(results, report),
    ):
        with pytest.raises(InputError, match=r"all\.tex was edited since"):
            attempt()
    assert contents(report) == before
    refresh_report(results, report, "one", replace=True)
    assert b"documentclass" in (report / "all.tex").read_bytes()


@pytest.mark.slow
def test_the_check_before_a_run_imports_no_plotting_library():
    code = "import sys, ensembench.report.folder; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


CLAIM = '{% call claim(beats("one", "tree", "stump")) %}Trees win.{% endcall %}'


def pair(results, stump):
    return write_experiment(results, "one", skill={"tree": 0.8, "stump": stump}, datasets=1)


def manuscript(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "paper.md").write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def cli(results, report, capsys):
    def run(*more):
        status = main(["report", "--results", str(results), "--report", str(report), *more])
        return status, *capsys.readouterr()

    return run


@pytest.mark.slow
def test_a_pdf_that_is_open_leaves_the_report_whole_and_the_next_run_works(
    results, report, cli, monkeypatch
):
    small(results, "one")
    build_report(results, report)
    before, move = contents(report), Path.replace
    small(results, "one", score=0.6)

    def as_on_windows(source, target):
        if target.name == "report.pdf":
            raise PermissionError(13, "Access is denied")
        return move(source, target)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "replace", as_on_windows)
        status, _, err = cli()
    assert status == 1
    assert re.search(r"report\.pdf: Access is denied.*close it.*is as it was", err)
    assert contents(report) == before
    check_writable(report, "one")
    assert cli()[0] == 0
    assert contents(report)["report.pdf"] != before["report.pdf"]


@pytest.mark.slow
def test_a_stale_claim_fails_a_build_and_warns_a_run(results, report, tmp_path, cli, capsys):
    assert "no experiment" in cli()[2]
    pair(results, 0.5)
    mine = manuscript(tmp_path / "mine", f"---\ntitle: Mine\n---\n{CLAIM}")
    status, out, err = cli("--paper", str(mine))
    assert (status, err) == (0, "")
    assert str(report / "report.pdf") in out
    pair(results, 0.9)
    assert refresh_report(results, report, "one") == report / "report.pdf"
    assert "paper.md, line 4: the results no longer support “Trees win.”" in capsys.readouterr().err
    assert '<mark class="stale">Trees win.' in (report / "report.html").read_text("utf-8")
    status, _, err = cli()
    assert status == 1
    assert "paper.md, line 4" in err


@pytest.mark.slow
def test_beside_a_paper_each_experiment_has_its_own_report(results, report, tmp_path, capsys):
    pair(results, 0.5)
    mine = manuscript(tmp_path / "mine", CLAIM)
    build_report(results, report, paper=mine)
    before = contents(report)
    small(results, "two")
    assert refresh_report(results, report, "two") == report / "experiments" / "two.pdf"
    after = contents(report)
    assert {name for name in before if before[name] != after[name]} == {INDEX, "all.tex"}
    manuscript(mine, "{{ oops }}")
    pair(results, 0.6)
    assert refresh_report(results, report, "one") == report / "experiments" / "one.pdf"
    assert re.search(r"line 1: .*oops.*\n.*report\.pdf is out of date", capsys.readouterr().err)
    assert contents(report)["report.pdf"] == before["report.pdf"]


@pytest.mark.slow
def test_only_what_changed_is_drawn_again(results, report, tmp_path, monkeypatch):
    pair(results, 0.5)
    figure = '{{ figure("one", "spread") }}'
    mine = manuscript(tmp_path / "mine", figure)
    build_report(results, report, paper=mine)
    before = contents(report)
    with monkeypatch.context() as patched:
        patched.setattr(exhibit_files, "picture", None)
        build_report(results, report, paper=manuscript(mine, f"More words.\n{figure}"))
    [drawn] = (name for name in before if re.fullmatch(r"figures/paper__.*pdf", name))
    assert contents(report)[drawn] == before[drawn]
    assert b"More words." in contents(report)["report.html"]
    pair(results, 0.6)
    build_report(results, report)
    assert contents(report)[drawn] != before[drawn]
