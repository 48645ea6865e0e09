"""The files of tables and figures, by their path within the report's folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from ensembench.report.chapter import Chapter, open_chapter
from ensembench.report.document import Figure, Table
from ensembench.report.render import latex
from ensembench.report.render.pictures import Picture, picture

Files = dict[str, bytes]

_WORTH_WORKERS = 5  # experiments; with fewer, starting Python again costs more than it saves
_IDLE_SECONDS = 5  # so that no worker stays long after its parent is killed


def exhibit_files(shown: Iterable[Table | Figure]) -> Files:
    files = {}
    for exhibit in {each.key: each for each in shown}.values():
        if isinstance(exhibit, Table):
            files[f"tables/{exhibit.key}.tex"] = latex.table(exhibit).encode(errors="replace")
        else:
            drawn, stem = picture(exhibit), f"figures/{exhibit.key}"
            files[f"{stem}.pdf"] = drawn.pdf
            files[f"{stem}.{drawn.web_format}"] = drawn.web
            files[f"{stem}.tex"] = latex.figure(exhibit).encode(errors="replace")
    return files


def pictures_in(files: Mapping[str, bytes]) -> dict[str, Picture]:
    found = {}
    for name, web in files.items():
        stem, _, kind = name.rpartition(".")
        if kind in ("svg", "png"):
            found[PurePosixPath(name).stem] = Picture(files[f"{stem}.pdf"], web, kind)
    return found


@contextmanager
def drawing(chapters: Sequence[Chapter]) -> Iterator[Iterator[tuple[Chapter, Files]]]:
    """Each chapter with its files. Many chapters are drawn on all cores, starting at once."""
    workers = min(cpu_count(), len(chapters))
    if workers < 2 or len(chapters) < _WORTH_WORKERS:
        yield ((chapter, exhibit_files(chapter.exhibits)) for chapter in chapters)
        return
    # Studies have the most figures, and the longest work should start first.
    order = sorted(chapters, key=lambda c: (not c.has_studies, -len(c.results.scores)))
    executor = ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS)
    try:
        futures = [executor.submit(_files_of, c.results.folder, c.results.name) for c in order]
        yield ((chapter, future.result()) for chapter, future in zip(order, futures, strict=True))
    finally:
        executor.shutdown(kill_workers=True)


def _files_of(folder: Path, name: str) -> Files:
    return exhibit_files(open_chapter(folder, name).exhibits)
