"""The catalogue models that the page offers."""

from dataclasses import asdict
from importlib.util import find_spec
from typing import Any

from ensembench.models.catalogue import CATALOGUE
from ensembench.models.model import Model
from ensembench.playground.rounds import STEPPED

# By family, in the menu's order. The single models come last.
_GROUPS = {
    "kernel": "Kernel methods",
    "boosting": "Boosting",
    "gradient": "Boosting",
    "forest": "Bagging and committees",
    "bagging": "Bagging and committees",
    "stacking": "Bagging and committees",
    "imbalance": "For unequal classes",
}


def _is_installed(model: Model) -> bool:
    return "catboost" not in model.libraries or find_spec("catboost") is not None


OFFERS = {name: m.demo for name, m in CATALOGUE.items() if m.demo and _is_installed(m)}


def describe_offers() -> list[dict[str, Any]]:
    """The menu: each model's name, title, group, hint and sliders."""
    families = [*_GROUPS, *(model.family for model in CATALOGUE.values())]
    return [
        {
            **asdict(OFFERS[name]),
            "name": name,
            "title": CATALOGUE[name].title,
            "group": _GROUPS.get(CATALOGUE[name].family, "Single models"),
            "rounds": name in STEPPED,
        }
        for name in sorted(OFFERS, key=lambda name: families.index(CATALOGUE[name].family))
    ]
