"""Planning, running and verifying a config's studies."""

from dataclasses import dataclass
from pathlib import Path

from ensembench.config.load import Experiment
from ensembench.runner.execute import Execution
from ensembench.runner.progress import Progress
from ensembench.runner.run import OtherVersions
from ensembench.runner.verify import Verdict


@dataclass(frozen=True, eq=False)
class StudyPlan:
    experiment: Experiment


def plan_studies(experiment: Experiment) -> StudyPlan:
    return StudyPlan(experiment)


def describe_studies(plan: StudyPlan, folder: Path) -> list[str]:
    return []


def run_studies(
    plan: StudyPlan,
    folder: Path,
    execution: Execution,
    other_versions: OtherVersions,
    progress: Progress,
) -> int:
    return 0


def verify_studies(
    experiment: Experiment,
    folder: Path,
    sample: int | None,
    everything: bool,
    tolerant: bool,
    execution: Execution,
    progress: Progress,
) -> Verdict:
    return Verdict()
