"""Why models behave as they do. These follow from the methods' definitions, not from results.

Each is offered only where the results show the effect that it explains.
"""

from typing import Any

from ensembench.report.studies.view import Study

TREES = ("tree", "bagging", "random_forest", "gradient_boosting", "xgboost", "lightgbm")

_NARROW = (
    "so narrow a kernel reaches few of a point’s neighbours, and the model memorises single points "
    "instead of a region"
)
_WIDE = "so wide a kernel varies too slowly to follow the turns of the boundary"
_ENDS = {
    ("sigma", "low", "overfits"): _NARROW,
    ("sigma", "high", "underfits"): _WIDE,
    ("gamma", "high", "overfits"): _NARROW,
    ("gamma", "low", "underfits"): _WIDE,
    ("C", "low", "underfits"): "errors cost too little to bend the boundary",
    ("C", "high", "overfits"): "errors cost so much that the boundary bends to single points",
    ("nu", "high", "underfits"): "at least that share of the points must lie on or inside the "
    "margin, which is then too wide to follow the classes",
    ("degree", "low", "underfits"): "a polynomial of low degree has too few turns",
    ("n_estimators", "low", "underfits"): "so few weak learners cannot draw the boundary",
    ("n_estimators", "high", "overfits"): "the late rounds chase the points that noise misplaced",
    ("reg_lambda", "high", "underfits"): "the penalty pulls every frequency towards 0, and a "
    "cosine of low frequency is almost flat over the data",
    ("reg_lambda", "low", "overfits"): "nothing holds the frequencies down, and a fast cosine can "
    "fit the weights of single rows",
}
_FAST_COSINES = (
    "γ sets the spread of the frequencies that each round starts from, and from a fast cosine the "
    "descent ends in a local optimum that fits the training rows by accident"
)
_PARAMETERS = {
    "C": "C is the price of a point on the wrong side of its margin. Every such point is a support "
    "vector, so a higher price, which narrows the margin, tends to leave fewer of them.",
    "sigma": "The width σ of the kernel exp(−‖x − x′‖²/2σ²) is how far one vector’s influence "
    "reaches: narrow kernels need many vectors to cover a region, and wide ones cannot turn "
    "sharply.",
    "nu": "ν replaces C by a share: it is an upper bound on the share of training points inside "
    "the margin, and a lower bound on the share of support vectors.",
    "degree": "The degree of the kernel (γ x·x′ + coef0)^degree is that of the boundary, as a "
    "polynomial in the features.",
    "coef0": (
        "With coef0 = 0 the kernel is homogeneous, and holds only the monomials of exactly its "
        "degree; with coef0 = 1 it holds all the lower ones too."
    ),
}
_SHAPES = {
    "trees": "Trees split on one feature at a time, so their boundary is made of steps along the "
    "axes.",
    "kernels": "A sum of Gaussian kernels is smooth, and away from the data it fades to its bias.",
    "cosines": "A sum of cosines is smooth too, but never fades: its waves go on where there are "
    "no points, and may leave islands there that no data support.",
}

HOMOGENEOUS = (
    "Apart from its bias, a homogeneous polynomial is even or odd about the origin, and along each "
    "ray from there it crosses 0 at most once. With an even degree that suits one ring around "
    "another, but not classes that alternate."
)
ADDITIVE = (
    "However many there are, stumps add up to f(x₁) + g(x₂), in which the effect of one feature "
    "cannot depend on the other."
)
PARITY = (
    "On a checkerboard that dependence is all there is: each row and each column is half and half."
)
SPARSE = (
    "An SVM must keep every point on or inside its margin, whereas the RVM’s prior switches off "
    "each kernel that the evidence does not need."
)


def end_of_range(use: str, name: str, end: str, verdict: str) -> str:
    """Why a parameter at the low or the high end of its range overfits or underfits."""
    if name in ("sigma", "gamma"):
        if use == "rff_boost":
            return _FAST_COSINES if _ENDS.get((name, end, verdict)) == _NARROW else ""
        if use not in ("svm_rbf", "nu_svm", "rvm", "landmarks"):
            return ""
    applies = {"reg_lambda": use == "rff_boost", "n_estimators": use in ("adaboost", "rff_boost")}
    return _ENDS.get((name, end, verdict), "") if applies.get(name, ":" not in use) else ""


def parameter(study: Study, model: str, name: str) -> str:
    use, polynomial = study.use(model), _kernel(study.models[model]) == "poly"
    applies = {
        "C": use in ("svm_rbf", "svm_poly"),
        "sigma": use in ("svm_rbf", "nu_svm", "rvm", "landmarks") and not polynomial,
        "nu": use == "nu_svm",
        "degree": polynomial,
        "coef0": polynomial,
    }
    return _PARAMETERS[name] if applies.get(name) else ""


def shapes(study: Study) -> list[str]:
    """What each kind of model in the study can draw."""
    found = set()
    for about in study.models.values():
        if about["use"] in (*TREES, "adaboost"):
            found.add("trees")
        elif about["use"] == "rff_boost":
            found.add("cosines")
        elif about["use"] in ("rvm", "landmarks") or _kernel(about) == "rbf":
            found.add("kernels")
    texts = [text for kind, text in _SHAPES.items() if kind in found]
    return texts if "kernels" in found else [text.replace(" too,", ",") for text in texts]


def is_homogeneous(about: dict[str, Any]) -> bool:
    constant = about["grid"].get("coef0", [about["params"].get("coef0", 0)])
    return _kernel(about) == "poly" and constant == [0]


def boosts_stumps(about: dict[str, Any]) -> bool:
    names = (*about["params"], *about["grid"])
    return about["use"] == "adaboost" and not any(name.startswith("estimator") for name in names)


def of_stumps(study: Study, datasets: list[str]) -> str:
    """Why boosted stumps fall short on these two-dimensional datasets."""
    planes = [study.about[name] for name in datasets if study.about[name]["features"] == 2]
    if not planes:
        return ""
    parity = any(about["generator"] == "checkerboard" for about in planes)
    return f"{ADDITIVE} {PARITY}" if parity else ADDITIVE


def _kernel(about: dict[str, Any]) -> str:
    if about["use"] not in ("svm_rbf", "svm_poly", "nu_svm") or "kernel" in about["grid"]:
        return ""
    return str({**about["defaults"], **about["params"]}.get("kernel", "rbf"))
