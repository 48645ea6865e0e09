"""The one look of every figure: colour-blind-safe, and legible at its true size.

Text is never parsed as mathtext. For a formula of your own, pass `parse_math=True` to that one
label, or write it in Unicode. Give `legend` its handles and labels explicitly, because matplotlib
otherwise drops a label that starts with an underscore. Draw dense layers with `rasterized=True`.
"""

import itertools
from collections.abc import Mapping
from typing import Any

from cycler import cycler

from ensembench.core import palette

BLUE, ORANGE, GREEN, VERMILION = palette.BLUE, palette.ORANGE, palette.GREEN, palette.VERMILION
PURPLE, SKY, BLACK, GREY = palette.PURPLE, palette.SKY, palette.BLACK, palette.GREY
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK, GREY)
NEGATIVE, POSITIVE = BLUE, ORANGE  # the two classes
SEQUENTIAL = "viridis"
DIVERGING = "RdBu"  # red is worse, blue is better

GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.6, "linestyle": "--", "zorder": 0}

MARKERS = "osD^vPX<>ph*"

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
    "axes.formatter.useoffset": False,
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


def reversed_if(lower_is_better: bool, colours: str) -> str:
    """The name of a colour map whose good end stays the good end."""
    return f"{colours}_r" if lower_is_better else colours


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
