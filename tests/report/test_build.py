import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from report.synthetic import write_experiment

from ensembench.cli.report import command
from ensembench.core.errors import InputError
from ensembench.report import build, exhibit_files
from ensembench.report.build import build_report, refresh_report
from ensembench.report.folder import INDEX, check_writable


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


def test_only_our_own_stale_files_are_removed(results, report, tmp_path):
    small(results, "one")
    (results / "tasks").mkdir()
    (results / "benchmark.csv").write_text("x")
    build_report(results, report)
    for name in ("tables/mine.tex", "tables/one--grids.tex", "../outside"):
        (report / name).write_text("the user's")
    index = json.loads((report / INDEX).read_text())
    index["parts"]["one"]["files"]["../outside"] = build.digest(b"the user's")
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


def test_the_check_before_a_run_imports_no_plotting_library():
    code = "import sys, ensembench.report.folder; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_command(results, report):
    arguments = ["--results", str(results), "--report", str(report)]
    with pytest.raises(InputError, match="no experiment"):
        CliRunner().invoke(command, arguments, catch_exceptions=False)
    small(results, "one")
    assert str(report / "report.pdf") in CliRunner().invoke(command, arguments).stdout
