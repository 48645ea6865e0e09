import heapq
from types import SimpleNamespace

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from ensembench.execution import display, progress
from ensembench.execution.display import PythonProgress
from ensembench.execution.progress import Forecast


def forecasts(monkeypatch, jobs, seconds, workers, start_up, known_workers=True):
    """Play a run on a pretended clock. Gives each forecast over the time that was truly left."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    free, ends = [(start_up, worker) for worker in range(workers)], []
    for position, taken in enumerate(seconds):
        start, worker = heapq.heappop(free)
        ends.append((start + 0.01 + taken, position, worker))
        heapq.heappush(free, (ends[-1][0], worker))
    forecast, ratios = Forecast(jobs, workers if known_workers else None), []
    for clock.now, position, worker in sorted(ends)[:-1]:
        left = forecast.seconds_left_after(position, seconds[position], str(worker))
        # Time is shown in whole seconds.
        ratios.append(max(left, 1) / max(max(ends)[0] - clock.now, 1))
    return np.array(ratios)


@pytest.mark.parametrize(("workers", "known"), [(1, True), (2, True), (8, True), (4, False)])
@pytest.mark.parametrize("seed", range(3))
def test_from_a_fifth_of_the_way_the_time_left_is_within_a_factor_of_two(
    monkeypatch, workers, known, seed
):
    """Each kind's guess is wrong by up to three times, and the workers are slow to start."""
    random = np.random.default_rng(seed)
    guesses = np.sort(random.lognormal(-1, 1, 20))[::-1]
    true = guesses * 3 ** random.uniform(-1, 1, 20)
    kinds = [*range(20), *np.repeat(range(20), 4)]
    jobs = [((kind,), guesses[kind]) for kind in kinds]
    seconds = true[kinds] * random.uniform(0.8, 1.2, 100)
    ratios = forecasts(monkeypatch, jobs, seconds, workers, 30, known)
    assert np.abs(np.log2(ratios[20:])).max() < 1


def test_a_lost_job_is_not_taken_for_a_quick_one():
    forecast = Forecast([((), 1.0)] * 4, workers=1)
    assert forecast.seconds_left_after(0) is None
    assert forecast.seconds_left_after(1, 10.0) == pytest.approx(20, abs=0.1)


def test_a_notebook_gets_one_bar_that_is_updated_and_a_script_nothing(monkeypatch):
    def shown(in_notebook, finished):
        monkeypatch.setattr(display, "Console", lambda: SimpleNamespace(is_jupyter=in_notebook))
        listener = PythonProgress()
        with capture_output() as captured:
            listener.say("hello")
            listener.begin("a<b>", 3)
            for _ in range(finished):
                listener.advance(60)
            listener.end()
        return captured.stdout, captured.outputs

    InteractiveShell.instance()
    try:
        text, (first, last) = shown(True, 3)
        assert shown(True, 1)[1][-1].data["text/plain"] == "a<b>: 1/3 tasks, stopped"
        assert shown(False, 3) == ("", [])
    finally:
        InteractiveShell.clear_instance()
    assert (text, last.update, last.transient) == ("hello\n", True, first.transient)
    assert last.data["text/html"].startswith('<progress value="3" max="3"></progress> a&lt;b&gt;')
