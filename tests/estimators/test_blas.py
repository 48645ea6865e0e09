from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

from ensembench import LandmarkClassifier, RFFBoostClassifier, RVMClassifier

MODELS = [
    LandmarkClassifier(random_state=0),
    RVMClassifier(),
    RFFBoostClassifier(3, solver="scipy", random_state=0),
]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
@pytest.mark.slow
def test_fits_in_threads_leave_blas_as_it_was(model):
    X = np.random.default_rng(0).normal(size=(80, 3))

    def fit(_):
        return clone(model).fit(X, X[:, 0] * X[:, 1] > 0).decision_function(X).tobytes()

    with threadpool_limits(2, user_api="blas"), ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(fit, range(24)))) == 1
        assert {p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"} == {2}
