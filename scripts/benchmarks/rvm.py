"""The RVM's fit against fastrvm, and across kernel widths."""

import multiprocessing
import signal
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from statistics import fmean, geometric_mean, median
from typing import Any

from sklearn.svm import SVC

from benchmarks._rff_data import Split, bundled, holdout
from benchmarks.harness import CPU, Case, Row, Target, mean_score, race, speed_ups
from ensembench import RVMClassifier
from ensembench.datasets.generators import generate, ripley
from ensembench.estimators.rvm import warm_up

OURS, PEERS, SVM = "RVM", ("fastrvm", "fastrvm, no bias"), "SVM"
SPLITS, LARGE_SPLITS, PATIENCE = 5, 3, 10
ERROR = "test error, %"
MISSING = "Not measured: fastrvm is not installed. Run `pip install fastrvm==0.1.5`."


def _peer(gamma: float, bias: bool) -> Any:
    from fastrvm import RVC

    return RVC(gamma=gamma, fit_intercept=bias, n_jobs=1)


def _case(name: str, splits: Sequence[Split], models: Mapping[str, Any]) -> Case:
    seconds, errors, vectors = ({key: [] for key in models} for _ in range(3))
    for split in splits:
        fits = {key: partial(model.fit, split.X, split.y) for key, model in models.items()}
        for key, timing in race(fits, runs=1, warm=False).items():
            model = timing.result
            seconds[key].append(timing.seconds)
            errors[key].append(100 - split.accuracy(model))
            vectors[key].append(len(model.support_ if key == SVM else model.relevance_))
    return Case(
        name,
        seconds={key: median(seconds[key]) for key in models},
        scores={key: fmean(errors[key]) for key in models},
        extra={f"Vectors, {key}": fmean(vectors[key]) for key in models},
    )


def _fixed_split(train: Any, test: Any) -> Split:
    return Split(train.X.to_numpy(dtype=float), train.y, test.X.to_numpy(dtype=float), test.y)


def _holdouts(name: str, count: int) -> tuple[list[Split], float]:
    X, y = bundled(name)
    return [holdout(X, y, seed) for seed in range(count)], 1 / X.shape[1]


def _small_sets() -> Row:
    sets = {"Ripley": ([_fixed_split(ripley("train"), ripley("test"))] * SPLITS, 4.0)}
    sets |= {name: _holdouts(name, SPLITS) for name in ("wdbc", "pima", "german")}
    _peer(4.0, bias=True).fit(*sets["Ripley"][0][0][:2])
    cases = []
    for name, (splits, gamma) in sets.items():
        peers = dict(zip(PEERS, (_peer(gamma, bias=True), _peer(gamma, bias=False)), strict=True))
        cases.append(_case(name, splits, {OURS: RVMClassifier(gamma), **peers}))

    def vector_ratio(peer: str) -> float:
        return geometric_mean(
            float(case.extra[f"Vectors, {OURS}"]) / float(case.extra[f"Vectors, {peer}"])
            for case in cases
        )

    speed_up = geometric_mean(speed_ups(cases, OURS, *PEERS))
    added_error = mean_score(cases, OURS) - min(mean_score(cases, peer) for peer in PEERS)
    targets = [
        Target("speed-up, geometric mean", speed_up, "at least", 3),
        Target("mean error added", added_error, "at most", 1, " points"),
        Target("vectors, geometric mean", max(map(vector_ratio, PEERS)), "at most", 1.25),
    ]
    method = (
        f"CPU time on one thread, warm. Ripley: its 250 training and 1,000 test points, γ = 4, "
        f"{SPLITS} runs. Others: {SPLITS} standardised 70/30 splits, γ = 1/d. Times are medians; "
        "errors and vectors are means. fastrvm runs with a bias, as ours does, and without, its "
        "default; each target is judged against the better of the two."
    )
    return Row("RVM, fit", "fastrvm", method, targets, cases, ERROR)


def _fit_peer_until(seconds: float, split: Split, gamma: float, answer: Any) -> None:
    model = _peer(gamma, bias=True)
    # The signal's default action ends the process, even inside compiled code.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    start = CPU()
    model.fit(split.X, split.y)
    signal.setitimer(signal.ITIMER_PROF, 0)
    answer.value = CPU() - start


def _peer_seconds(limit: float, split: Split, gamma: float) -> float | None:
    """fastrvm's CPU time, or None if it was stopped at the limit."""
    context = multiprocessing.get_context("spawn")
    answer = context.Value("d")
    process = context.Process(target=_fit_peer_until, args=(limit, split, gamma, answer))
    process.start()
    process.join()
    if process.exitcode not in (0, -signal.SIGPROF):
        raise RuntimeError(f"fastrvm failed on spambase, with exit status {process.exitcode}.")
    return float(answer.value) if process.exitcode == 0 else None


def _spambase(with_peer: bool) -> Row:
    splits, gamma = _holdouts("spambase", LARGE_SPLITS)
    case = _case("spambase", splits, {OURS: RVMClassifier(gamma), SVM: SVC(gamma=gamma)})
    added_error = case.scores[OURS] - case.scores[SVM]
    targets = [Target("error added to the SVM's", added_error, "at most", 2, " points")]
    note = MISSING
    if with_peer:
        limit = PATIENCE * case.seconds[OURS]
        seconds = _peer_seconds(limit, splits[0], gamma)
        if seconds is None:
            note = f"fastrvm had not finished the first split when stopped at {limit:.0f} s."
            targets.append(Target("speed-up, lower bound", PATIENCE, "at least", 1))
        else:
            note = f"fastrvm finished the first split in {seconds:.1f} s."
            targets.append(Target("speed-up", seconds / case.seconds[OURS], "at least", 1))
    method = (
        f"CPU time on one thread, warm: the median over {LARGE_SPLITS} standardised 70/30 splits, "
        "with the mean error. γ = 1/d; the SVM has C = 1; fastrvm has a bias."
    )
    against = f"fastrvm, stopped at {PATIENCE}× our time"
    return Row("RVM on spambase", against, method, targets, [case], ERROR, [note])


def _widths() -> Row:
    cases = []
    for size in (500, 900):
        test = generate("checkerboard", 2000, seed=SPLITS)
        splits = [_fixed_split(generate("checkerboard", size, seed=i), test) for i in range(SPLITS)]
        for sigma in (0.001, 0.01, 0.1, 0.3, 1, 1000):
            models = {OURS: RVMClassifier(0.5 / sigma**2)}
            cases.append(_case(f"{size} points, σ = {sigma}", splits, models))
    method = f"CPU time on one thread, warm: the median over {SPLITS} draws of the checkerboard."
    return Row("RVM, fit, from narrow to wide kernels", "", method, cases=cases, score_name=ERROR)


def run(options: Namespace) -> Iterator[Row]:
    warm_up()
    with_peer = find_spec("fastrvm") is not None
    yield _small_sets() if with_peer else Row("RVM, fit", "fastrvm", "", notes=[MISSING])
    yield _spambase(with_peer)
    yield _widths()
