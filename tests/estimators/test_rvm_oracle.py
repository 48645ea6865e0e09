"""The RVM against the textbook: dense N × N algebra, no merged rows, no bands, no updates."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.datasets import load_breast_cancer, make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale

from ensembench import RVMClassifier
from ensembench.estimators.rvm import _training

FLAT = 1e-8  # The bias's prior precision.


def posterior_mode(design, y, precisions):
    def loss(w):
        scores = design @ w
        value = np.sum(np.logaddexp(0, scores) - y * scores) + precisions @ w**2 / 2
        return value, design.T @ (expit(scores) - y) + precisions * w

    def hessian(w):
        p = expit(design @ w)
        return (design.T * p * (1 - p)) @ design + np.diag(precisions)

    start = np.zeros(len(precisions))
    found = minimize(loss, start, jac=True, hess=hessian, method="trust-exact", tol=1e-9)
    log_determinant = np.linalg.slogdet(hessian(found.x))[1]
    return found.x, -found.fun + (np.log(precisions).sum() - log_determinant) / 2, hessian(found.x)


def design_and_precisions(model, X):
    design = rbf_kernel(X, model.relevance_vectors_, gamma=model.gamma_)
    if not model.fit_intercept:
        return design, model.alpha_
    return np.column_stack([design, np.ones(len(X))]), np.append(model.alpha_, FLAT)


def problem(name):
    if name == "cancer":
        X, y = load_breast_cancer(return_X_y=True)
        return scale(X)[::4], y[::4], 1 / 30
    X, y = make_moons(200, noise=0.3, random_state=1)
    if name == "duplicates":
        X = (X * 4).round() / 4
    if name == "rare":
        y = (np.arange(len(y)) < 3).astype(int)
    return X, y, {"narrow": 300, "rare": 1e4, "wide": 0.1}.get(name, 2)


PROBLEMS = ["moons", "narrow", "wide", "duplicates", "rare", "cancer"]


@pytest.mark.parametrize(
    ("name", "fit_intercept"),
    [*((name, True) for name in PROBLEMS), ("moons", False), ("narrow", False), ("cancer", False)],
)
def test_weights_are_the_posterior_mode(name, fit_intercept):
    X, y, gamma = problem(name)
    model = RVMClassifier(gamma=gamma, fit_intercept=fit_intercept).fit(X, y)
    design, precisions = design_and_precisions(model, X)
    mode, _, _ = posterior_mode(design, y, precisions)
    np.testing.assert_allclose(model.decision_function(X), design @ mode, atol=1e-3)


@pytest.mark.parametrize("name", PROBLEMS)
def test_no_single_precision_can_raise_the_marginal_likelihood(name):
    X, y, gamma = problem(name)
    model = RVMClassifier(gamma=gamma).fit(X, y)
    design, precisions = design_and_precisions(model, X)
    scores = model.decision_function(X)
    p = expit(scores)
    # At the mode, the likelihood is that of regressing these targets with noise 1 / p(1 − p).
    root = np.sqrt(p * expit(-scores))
    targets = root * scores + np.where(y == 1, expit(-scores), -p) / root
    design, candidates = root[:, None] * design, root[:, None] * rbf_kernel(X, gamma=gamma)
    covariance = np.eye(len(y)) + (design / precisions) @ design.T
    variances = dict(zip(model.relevance_, 1 / model.alpha_, strict=True))
    trials = np.append(0, np.logspace(-4, 8, 2000))

    for i in np.unique(X, axis=0, return_index=True)[1]:
        column, variance = candidates[:, i], variances.get(i, 0)
        without = covariance - variance * np.outer(column, column)
        s, q = np.linalg.solve(without, column) @ np.column_stack([column, targets])
        # log N(targets; 0, without + v·φφᵀ), up to a constant, for the fitted v and then all v.
        v = np.append(variance, trials)
        likelihood = (q**2 * v / (1 + v * s) - np.log1p(v * s)) / 2
        assert likelihood.max() - likelihood[0] < 0.05
        assert variance == 0 or likelihood[0] > 0


def tipping_2001(X, y, gamma):
    """Start from every kernel, and re-estimate all precisions at each Laplace update."""
    kernel, kept = rbf_kernel(X, gamma=gamma), np.arange(len(y))
    precisions = np.ones(len(y))
    for _ in range(150):
        design = np.column_stack([kernel[:, kept], np.ones(len(y))])
        mode, evidence, hessian = posterior_mode(design, y, np.append(precisions, FLAT))
        determined = 1 - precisions * np.diag(np.linalg.inv(hessian))[:-1]
        precisions = determined / mode[:-1] ** 2
        useful = (precisions > 0) & (precisions < 1e5)
        kept, precisions = kept[useful], precisions[useful]
    return design @ mode, evidence, len(kept)


@pytest.mark.slow
def test_agrees_with_the_original_algorithm():
    differences = []
    for seed in range(6):
        X, y = make_moons(80, noise=0.3, random_state=seed)
        scores, evidence, vectors = tipping_2001(X, y, gamma=2)
        model = RVMClassifier(gamma=2).fit(X, y)
        design, precisions = design_and_precisions(model, X)
        differences.append(
            [
                posterior_mode(design, y, precisions)[1] - evidence,
                np.abs(model.predict_proba(X)[:, 1] - expit(scores)).mean(),
                len(model.relevance_) - vectors,
            ]
        )

    # Growing and pruning reach different local maxima. The bias alone is about 30 below both.
    evidence, probability, vectors = np.abs(np.mean(differences, axis=0))
    assert evidence < 2
    assert probability < 0.05
    assert vectors < 1


@pytest.mark.parametrize("name", ["moons", "narrow", "cancer"])
def test_rank_one_updates_equal_a_full_recomputation(name, monkeypatch):
    take_steps, kinds = _training.take_steps, set()

    def checked_steps(basis, state, used, thresholds, max_steps):
        def columns():
            active = np.flatnonzero(state.slot_of >= 0)
            design = np.column_stack([np.full(len(basis.values), bias), basis.values[:, active]])
            return design, np.append(0, state.slot_of[active]), state.precisions[active]

        design, slots, _ = columns()
        before = state.precisions.copy()
        # B times the regression targets, recovered from Q = φᵀB(targets − Φμ).
        scores = design @ state.mean[slots]
        pull = state.curvature * scores + labels - expit(scores)
        steps = take_steps(basis, state, used, thresholds, max_steps)

        design, slots, precisions = columns()
        weighted = design.T * state.curvature
        covariance = np.linalg.inv(weighted @ design + np.diag(np.append(0, precisions)))
        mean = covariance @ design.T @ pull
        inverse_c = np.diag(state.curvature) - weighted.T @ covariance @ weighted
        sparsity = np.diag(basis.values.T @ inverse_c @ basis.values)
        for found, expected in [
            (state.covariance[np.ix_(slots, slots)], covariance),
            (state.mean[slots], mean),
            (state.sparsity, sparsity),
            (state.quality, (pull - mean @ weighted) @ basis.values),
        ]:
            np.testing.assert_allclose(found, expected, atol=1e-3 * np.abs(expected).max())
        changed = before != state.precisions
        kinds.update(zip(before[changed] < np.inf, state.slot_of[changed] >= 0, strict=True))
        return steps

    X, y, gamma = problem(name)
    labels, bias = y[np.argsort(np.unique(X, axis=0, return_inverse=True)[1])], 2 / len(y) ** 0.5
    monkeypatch.setattr(_training, "take_steps", checked_steps)
    RVMClassifier(gamma=gamma).fit(X, y)
    assert kinds == {(False, True), (True, True), (True, False)}  # Added, re-estimated, deleted.
