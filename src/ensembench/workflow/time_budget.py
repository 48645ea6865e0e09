"""`--minutes`: how many trials fit the time, judged by the trials that have been timed."""

from time import monotonic

import pandas as pd
from joblib import cpu_count

from ensembench.config.entries import MOST_TRIALS
from ensembench.config.proposal import Proposal
from ensembench.workflow.steps import Options

# The time of a trial in which a model usually runs, where LightGBM's is 1. In order of usefulness.
_USUAL_COST = {
    "majority": 0.1, "mean": 0.1, "logistic": 0.5, "linear": 0.3, "lightgbm": 1.0,
    "fourier_boost": 3.0, "random_forest": 4.0, "xgboost": 2.0, "extra_trees": 3.0, "tree": 0.3,
    "svm_rbf": 3.0,
}  # fmt: skip
_OTHER_COST = 8.0
# These run whatever the time: the baseline, the simplest model, and the measure of the others.
_ALWAYS = ("majority", "mean", "logistic", "linear", "lightgbm")
# Of the whole time, this share is kept for the ensemble and the columns' importance.
_KEPT_SHARE = 0.12
_REPORT_SECONDS = 8.0
# A trial's bookkeeping, for each split.
_OVERHEAD_SECONDS = 0.03
# A stage takes this share of the time that is left. The first knows the fewest costs.
_FIRST_SHARE, _LATER_SHARE = 0.25, 0.6
# The last stage takes all that is left. Costs are guessed, so it waits until that is this little.
_LAST_SHARE = 0.15


class TimeBudget:
    """Sizes a comparison's searches in stages, each from the times of those before it."""

    def __init__(self, started: float, seconds: float, most: Proposal, options: Options) -> None:
        report = _REPORT_SECONDS if options.report else 0.0
        self._deadline = started + seconds * (1 - _KEPT_SHARE) - report
        self._proportions = most.trials
        self._last_seconds = seconds * _LAST_SHARE
        # Wall seconds for each CPU second of a trial, until that has been measured.
        self._pace = 1 / (options.jobs or cpu_count())
        self._spent: float | None = None

    def first_trials(self) -> dict[str, int]:
        always = [name for name in self._proportions if name in _ALWAYS]
        # A list of one's own is run whole.
        is_usual = len(always) == 3 and len(self._proportions) > len(_USUAL_COST)
        return dict.fromkeys(always if is_usual else self._proportions, 1)

    def next_trials(
        self, trials: dict[str, int], timings: pd.DataFrame, stage_seconds: float
    ) -> tuple[dict[str, int], bool]:
        """The trials so far and as many more as suit the next stage, and whether it is the last."""
        # Strategies that act after the fit share their trials.
        cells = timings.drop_duplicates(["model", "split", "trial_seconds"])
        spent = cells.groupby("model")["total_seconds"].sum().to_dict()
        overhead = _OVERHEAD_SECONDS * timings["split"].nunique()
        each = {name: total / trials[name] + overhead for name, total in spent.items()}
        total = sum(each[name] * trials[name] for name in each)
        # The first stage's time is mostly that of starting the workers.
        if self._spent is not None and total > self._spent:
            self._pace = max(self._pace, stage_seconds / (total - self._spent))
        share = _FIRST_SHARE if self._spent is None else _LATER_SHARE
        self._spent = total
        unit = each.get("lightgbm", max(each.values(), default=1.0))
        costs = {
            name: each.get(name, unit * _USUAL_COST.get(name, _OTHER_COST))
            for name in self._proportions
        }
        left = self._deadline - monotonic()
        seconds = left / self._pace
        more = self._filled(trials, costs, share * seconds)
        if more == trials or left <= self._last_seconds:
            return self._filled(trials, costs, seconds), True
        return more, False

    def _filled(
        self, trials: dict[str, int], costs: dict[str, float], seconds: float
    ) -> dict[str, int]:
        """Add trials one by one, always to the model that is furthest below its proportion."""
        trials, wanted, usefulness = dict(trials), self._proportions, [*_USUAL_COST]

        def priority(name: str) -> tuple[float, int]:
            # A model that is seldom the best joins once the others have had half their trials.
            start = 0.0 if name in _USUAL_COST else 0.5
            return start + trials.get(name, 0) / wanted[name], [*usefulness, name].index(name)

        def is_open(name: str) -> bool:
            most = MOST_TRIALS if wanted[name] > 1 else 1
            return costs[name] <= seconds and trials.get(name, 0) < most

        while candidates := list(filter(is_open, wanted)):
            name = min(candidates, key=priority)
            # The last seconds are not spent on hundreds of trials of the cheapest model.
            if priority(name)[0] > 1 + 2 * min(priority(n)[0] for n in wanted if wanted[n] > 1):
                break
            trials[name] = trials.get(name, 0) + 1
            seconds -= costs[name]
        return {name: trials[name] for name in wanted if name in trials}
