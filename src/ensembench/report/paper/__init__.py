"""The paper on the shipped study."""

from collections.abc import Mapping
from pathlib import Path

from ensembench.report.document import Document
from ensembench.results import Results


def paper(experiments: Mapping[str, Results], results_dir: Path) -> Document | None:
    """None when the shipped study's results are not there. Set the document's `covers`."""
    return None
