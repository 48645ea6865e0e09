"""The queue, with its real process."""

import os
import time
from contextlib import closing

import pytest

from ensembench.playground import fitter as module


@pytest.fixture(scope="module")
def fitter():
    with closing(module.Fitter()) as fitter:
        yield fitter


@pytest.mark.slow
def test_newer_questions_replace_older_ones_and_urgent_ones_cut_in(fitter, tmp_path):
    log, gate = tmp_path / "log", tmp_path / "gate"

    def ask(panel, names, urgent):
        def call(name):
            with log.open("a") as file:
                file.write(f"{name} ")
            while not gate.exists():
                time.sleep(0.01)
            return {"name": name}

        calls = [lambda name=name: call(name) for name in names]
        return fitter.ask(panel, "stump", calls, urgent)

    folds = ask("left", ["fold1", "fold2"], urgent=False)
    while not log.exists():
        assert not folds.done()
        time.sleep(0.01)
    dragged = [ask("right", [name], urgent=True) for name in ("old", "older", "new")]
    gate.touch()
    assert [each.result(60) for each in dragged] == [None, None, [{"name": "new"}]]
    assert folds.result(60) == [{"name": "fold1"}, {"name": "fold2"}]
    assert log.read_text().split() == ["fold1", "new", "fold2"]


@pytest.mark.slow
def test_a_fit_that_hangs_is_stopped_and_the_next_one_answers(fitter, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(module, "FIT_SECONDS", 0.3)
        hung = fitter.ask("left", "stump", [lambda: time.sleep(600), dict], urgent=True)
    after = fitter.ask("right", "stump", [lambda: {"fine": True}], urgent=True)
    (answer,) = hung.result(120)
    assert "stopped after 0.3 s" in answer["problem"]
    assert after.result(120) == [{"fine": True}]


@pytest.mark.slow
def test_what_a_fit_prints_stays_out_of_the_terminal(capfd):
    def noisy():
        return {"written": [os.write(descriptor, b"noise") for descriptor in (1, 2)]}

    with closing(module.Fitter()) as fitter:
        assert fitter.ask("left", "stump", [noisy], urgent=True).result(120) == [
            {"written": [5, 5]}
        ]
    assert "noise" not in "".join(capfd.readouterr())


@pytest.mark.slow
def test_a_fit_that_raises_is_put_into_words(fitter):
    (answer,) = fitter.ask("left", "stump", [lambda: 1 / 0], urgent=True).result(120)
    assert answer == {"problem": "The fit failed: ZeroDivisionError: division by zero."}
