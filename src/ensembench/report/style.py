"""The one look of every figure: colour-blind-safe, and legible at its true size.

Text is never parsed as mathtext. For a formula of your own, pass `parse_math=True` to that one
label, or write it in Unicode. Give `legend` its handles and labels explicitly, because matplotlib
otherwise drops a label that starts with an underscore. Draw dense layers with `rasterized=True`.
"""

import itertools
import zlib
from collections.abc import Mapping
from typing import Any

from cycler import cycler

# Okabe and Ito's palette, without its yellow, which is faint on white.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, BLACK, GREY = "#CC79A7", "#56B4E9", "#222222", "#888888"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK, GREY)
NEGATIVE, POSITIVE = BLUE, ORANGE  # the two classes
SEQUENTIAL = "viridis"
DIVERGING = "RdBu"  # red is worse, blue is better

MARKERS = "osD^vPX<>ph*"
_LOOKS = {
    "majority": (GREY, "X"),
    "stump": (GREY, "v"),
    "tree": (GREY, "^"),
    "knn": (GREY, "o"),
    "naive_bayes": (GREY, "D"),
    "logistic": (SKY, "o"),
    "svm_linear": (SKY, "s"),
    "svm_poly": (PURPLE, "D"),
    "svm_rbf": (BLACK, "s"),
    "nu_svm": (SKY, "D"),
    "rvm": (GREEN, "P"),
    "landmarks": (PURPLE, "X"),
    "bagging": (GREEN, "^"),
    "bagging_svm": (GREEN, "s"),
    "random_forest": (GREEN, "o"),
    "adaboost": (ORANGE, "v"),
    "voting": (BLACK, "P"),
    "stacking": (BLACK, "p"),
    "gradient_boosting": (PURPLE, "^"),
    "xgboost": (ORANGE, "s"),
    "lightgbm": (BLUE, "D"),
    "rff_boost": (VERMILION, "o"),
    "balanced_forest": (BLUE, "o"),
    "balanced_bagging": (BLUE, "^"),
    "rusboost": (ORANGE, "<"),
    "easy_ensemble": (ORANGE, ">"),
}
MODEL_ORDER = tuple(_LOOKS)
_SPARE = [look for look in itertools.product(PALETTE, MARKERS) if look not in _LOOKS.values()]

RC: dict[str, Any] = {
    "text.parse_math": False,
    "font.family": ["DejaVu Sans"],
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.labelsize": 7.5,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "figure.titlesize": 8.5,
    "figure.labelsize": 7.5,
    "legend.frameon": False,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.minor.size": 1.5,
    "ytick.minor.size": 1.5,
    "image.cmap": SEQUENTIAL,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "ensembench",
}


def looks(models: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """`color` and `marker` by label: its manifest entry's, unless it has none or that is taken."""
    wanted = {label: (entry.get("color"), entry.get("marker")) for label, entry in models.items()}
    spare = (
        (color, MARKERS[(shift + place) % len(MARKERS)])
        for shift in itertools.count()
        for place, color in enumerate(PALETTE)
    )
    given: dict[str, tuple[Any, Any]] = {}
    # A catalogue model under its own name has the first claim on its look.
    for label in sorted(models, key=lambda label: label != models[label].get("use")):
        look = wanted[label]
        if None in look or look in given.values():
            # Past as many models as there are looks, some must share.
            tries = itertools.islice(spare, len(PALETTE) * len(MARKERS))
            look = next((each for each in tries if each not in wanted.values()), (GREY, "o"))
        given[label] = look
    return {label: {"color": given[label][0], "marker": given[label][1]} for label in models}


def model_style(name: str) -> dict[str, Any]:
    """`color` and `marker` for a catalogue name or any other text, the same in every figure."""
    return model_styles({name: name})[name]


def model_styles(uses: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """The style of each label, given its catalogue name. Two labels never look the same."""
    looks: dict[str, tuple[str, str]] = {}
    for label in sorted(uses, key=lambda label: (label != uses[label], label)):
        start = zlib.crc32(label.encode(errors="replace")) % len(_SPARE)
        choices = [_LOOKS.get(uses[label], _SPARE[start]), *_SPARE[start:], *_SPARE[:start]]
        looks[label] = next((look for look in choices if look not in looks.values()), choices[0])
    return {label: {"color": looks[label][0], "marker": looks[label][1]} for label in uses}
