"""The figures, tables and prose of an experiment's studies."""

from ensembench.report.document import Block
from ensembench.results import Results


def study_blocks(results: Results) -> list[Block]:
    """Called for an experiment whose config has studies. Headings start at level 2."""
    return []
