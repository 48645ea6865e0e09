"""What a task's key cannot know beforehand: the machine, and the files that users' code loaded."""

from collections.abc import Iterable
from dataclasses import replace

from ensembench.core.outcome import Outcome
from ensembench.evaluation.recipe import Recipe
from ensembench.execution.environment import current_environment, library_versions, merge
from ensembench.models.user_code import UserCode, changed_sources, imported_sources

# Among an ensemble's sources, this stands for what its members were.
MEMBERS = "members"


def with_provenance(outcome: Outcome, recipe: Recipe) -> Outcome:
    """The outcome with its machine and files. Call it in the process that computed it."""
    environment = current_environment() | library_versions(recipe.libraries)
    return replace(outcome, environment=environment, sources=_sources(_codes(recipe)))


def derived(outcome: Outcome, recipe: Recipe, parts: Iterable[Outcome]) -> Outcome:
    """The outcome with the provenance of the `parts` that it follows from, and of the metric."""
    parts = list(parts)
    theirs = {name: digest for part in parts for name, digest in part.sources.items()}
    own = {role: code for role, code in _codes(recipe).items() if role == "metric"}
    environment = merge(part.environment for part in parts)
    return replace(outcome, environment=environment, sources=theirs | _sources(own))


def mixed(outcome: Outcome, recipe: Recipe, members: Iterable[Outcome], digest: str) -> Outcome:
    """An ensemble's outcome, whose members answer for their files, and `digest` for them."""
    outcome = derived(outcome, recipe, members)
    own = {name: each for name, each in outcome.sources.items() if name.startswith("metric ")}
    return replace(outcome, sources=own | {MEMBERS: digest})


def edited_files(recipe: Recipe, sources: dict[str, str]) -> list[str]:
    return [
        name
        for role, code in _codes(recipe).items()
        for name in changed_sources(code, _of_role(sources, role))
    ]


def _codes(recipe: Recipe) -> dict[str, UserCode]:
    own = recipe.scoring.own
    codes = {"model": recipe.model.code, "metric": own.code if own else None}
    return {role: code for role, code in codes.items() if code is not None}


def _sources(codes: dict[str, UserCode]) -> dict[str, str]:
    return {
        f"{role} {name}": digest
        for role, code in codes.items()
        for name, digest in imported_sources(code).items()
    }


def _of_role(sources: dict[str, str], role: str) -> dict[str, str]:
    start = f"{role} "
    return {k.removeprefix(start): digest for k, digest in sources.items() if k.startswith(start)}
