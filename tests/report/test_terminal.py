import re
import sys

import pytest
from report.synthetic import AWKWARD, write_experiment

from ensembench.report.terminal import print_results


@pytest.mark.parametrize("columns", [60, 80, None])
def test_every_number_is_whole_and_no_line_too_long(tmp_path, capsys, monkeypatch, columns):
    skill = {f"model_number_{i}": 0.5 + i / 50 for i in range(20)} | {"x" * 150: 0.6}
    results = write_experiment(tmp_path, skill=skill, datasets=2)
    if columns:
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("COLUMNS", str(columns))
    print_results(results)
    out = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)
    assert max(map(len, out.splitlines())) <= (columns or 120)
    for _, cell in results.scores.groupby(["dataset", "model"])["accuracy"]:
        assert f"{100 * cell.mean():.1f} ± {100 * cell.std(ddof=0):.1f}" in out
    assert "Friedman" in out


def test_names_are_text(tmp_path, capsys):
    skill = {AWKWARD: 0.9, "[red]:smile:": 0.8, "a\x1b[2Jb": 0.7}
    print_results(write_experiment(tmp_path, skill=skill, datasets=1))
    out = capsys.readouterr().out
    assert AWKWARD in out
    assert "[red]:smile:" in out
    assert "\x1b" not in out
