"""The paper on the shipped study.

Every figure and comparison in its prose is computed, and an explanation is printed only `when` the
finding that it explains holds. A section whose experiment is absent is left out.
"""

from collections.abc import Mapping
from pathlib import Path

from ensembench.report.document import Document, Heading
from ensembench.report.paper.balanced import balanced_group
from ensembench.report.paper.closing import conclusion, limits, supplement
from ensembench.report.paper.combining import combining
from ensembench.report.paper.course import course_table
from ensembench.report.paper.experiments import experiments_section
from ensembench.report.paper.gbrff import gbrff_table
from ensembench.report.paper.gradient import gradient_section
from ensembench.report.paper.illustrations import illustrations
from ensembench.report.paper.imbalanced import imbalanced_group
from ensembench.report.paper.merits import merits
from ensembench.report.paper.methodology import methodology
from ensembench.report.paper.opening import abstract, introduction
from ensembench.report.paper.speed import speed_section
from ensembench.report.paper.standings import how_to_read
from ensembench.report.paper.study import Study
from ensembench.report.paper.treatments import treatments
from ensembench.storage.results import Results


def paper(experiments: Mapping[str, Results], results_dir: Path) -> Document | None:
    """None unless there are results for one of the shipped study's two groups of datasets."""
    study = Study(experiments, results_dir)
    if not study.groups:
        return None
    published = [*gbrff_table(study), *course_table(study)]
    blocks = [
        *introduction(study),
        *methodology(),
        *experiments_section(study),
        Heading("Results and analysis", key="results"),
        how_to_read(),
        *balanced_group(study),
        *imbalanced_group(study),
        *combining(study),
        *treatments(study),
        *gradient_section(study),
        *speed_section(study),
        *merits(study),
        *illustrations(study),
        Heading("Comparison with published tables", key="published") if published else None,
        *published,
        *limits(study),
        *conclusion(study),
        *supplement(study),
    ]
    return Document(
        "Which ensemble method, and is the difference real?",
        [block for block in blocks if block is not None],
        f"Bagging, boosting, stacking and kernel methods on {len(study.facts)} binary tasks",
        abstract(study),
        contents=True,
        covers=frozenset({*study.experiments, *study.illustrations}),
    )
