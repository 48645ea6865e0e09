"""What several entries share."""

from ensembench.models.model import Complexity, Slider

MEMBERS = Complexity("weak learners", lambda fit: len(fit.estimators_))

ROUNDS = [25, 50, 100, 200]
# A kernel machine's time grows at least with the square of the rows.
KERNEL_ROWS = 20_000
# scikit-learn's trees sort at every node, where XGBoost and LightGBM use histograms.
EXACT_TREE_ROWS = 100_000

WIDTH = Slider("sigma", "Width σ", 0.05, 10, 0.7, log=True)


def count(name: str, title: str, most: int, start: int) -> Slider:
    return Slider(name, title, 1, most, start, log=most > 20, whole=True)


def penalty(name: str = "C", title: str = "Penalty C", start: float = 1) -> Slider:
    return Slider(name, title, 0.01, 1000, start, log=True)


def rate(start: float) -> Slider:
    return Slider("learning_rate", "Learning rate", 0.01, 1, start, log=True)


def always(_estimator: object) -> bool:
    return True
