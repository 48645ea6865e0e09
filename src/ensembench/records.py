"""Models that were exported in format 1 name this module."""

from ensembench.core.outcome import CandidateScore

__all__ = ["CandidateScore"]
