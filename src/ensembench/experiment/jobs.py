"""Jobs that fit models: what `execution` needs to be told, since it knows nothing of them."""

from collections.abc import Callable, Iterable
from functools import partial

from ensembench.evaluation.recipe import REVISION, CodedTable
from ensembench.execution.environment import Software
from ensembench.execution.workers import Job
from ensembench.models.reference import ModelReference
from ensembench.models.user_imports import importer


def model_job(
    call: Callable[[CodedTable], object], models: Iterable[ModelReference], table: CodedTable
) -> Job:
    """A job that calls `call` with the table, once the models are loaded."""
    references = tuple(models)
    return Job(
        call,
        preload=references,
        shared=table,
        software=partial(software_of, references),
        before_spawn=_leave_user_code,
    )


def software_of(models: tuple[ModelReference, ...]) -> Software:
    code = {"ensembench's protocol": REVISION} | {each.use: each.identity() for each in models}
    return Software.here(code, (name for each in models for name in each.load().libraries))


def _leave_user_code() -> None:
    """A worker must not inherit what one user's code added to `sys.path`."""
    importer.switch(None)
