"""Models that were exported in format 1 name this module."""

from ensembench.core.metrics import METRICS
from ensembench.core.outcome import CandidateScore

__all__ = ["CandidateScore"]

METRIC_TITLES = {name: each.title for name, each in METRICS.items() if each.needs != "proba"}
