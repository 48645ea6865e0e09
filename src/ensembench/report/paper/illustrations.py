"""The two studies in the plane, whose figures and findings come from `report.studies`."""

from ensembench.report.document import Block, Heading
from ensembench.report.paper.markup import paragraph
from ensembench.report.paper.phrases import Blocks
from ensembench.report.paper.study import Study
from ensembench.report.studies import study_blocks

_OPENINGS = {
    "rff_study": (
        "RFF boosting at work",
        """The tables say how well [#algorithm] does, but not how. Here we watch it build a boundary
        in the plane, and follow its score and its time as the rounds are added.""",
    ),
    "kernel_study": (
        "Kernel machines and AdaBoost, close up",
        """This section takes up the four tasks of the EPFL practical [@practical]: to find good
        parameters for the C-SVM, for the ν-SVM and for the RVM of [#single-learners], and to choose
        the number of AdaBoost’s stumps and compare the four. The data are two-dimensional, so that
        the effect of a parameter can be seen.""",
    ),
}


def illustrations(study: Study) -> Blocks:
    blocks: list[Block | None] = []
    for name, results in study.illustrations.items():
        title, opening = _OPENINGS[name]
        blocks += [Heading(title, key=name), paragraph(opening), *study_blocks(results)]
    return blocks
