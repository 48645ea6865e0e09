"""The files of tables, figures and documents, by their path within the report's folder."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from ensembench.report import names
from ensembench.report.chapter import Chapter, open_chapter
from ensembench.report.document import Document, Figure, Table
from ensembench.report.render import latex, render
from ensembench.report.render.numbering import Numbering
from ensembench.report.render.pictures import Picture, picture

Files = dict[str, bytes]

_WORTH_WORKERS = 5  # experiments; with fewer, starting Python again costs more than it saves
_IDLE_SECONDS = 5  # so that no worker stays long after its parent is killed


def exhibit_files(
    shown: Iterable[Table | Figure], numbering: Numbering | None = None, drawn: Collection[str] = ()
) -> Files:
    """A figure whose key is in `drawn` gets only its caption written."""
    files = {}
    for exhibit in {each.key: each for each in shown}.values():
        if isinstance(exhibit, Table):
            source = latex.table(exhibit, numbering)
            files[f"tables/{exhibit.key}.tex"] = source.encode(errors="replace")
            continue
        stem = f"figures/{exhibit.key}"
        files[f"{stem}.tex"] = latex.figure(exhibit, numbering).encode(errors="replace")
        if exhibit.key not in drawn:
            made = picture(exhibit)
            files |= {f"{stem}.pdf": made.pdf, f"{stem}.{made.web_format}": made.web}
    return files


def document_files(document: Document, stem: str, drawn: Mapping[str, bytes]) -> Files:
    pictures = {}
    for name, web in drawn.items():
        path, _, kind = name.rpartition(".")
        if kind in ("svg", "png") and f"{path}.pdf" in drawn:
            pictures[PurePosixPath(name).stem] = Picture(drawn[f"{path}.pdf"], web, kind)
    pdf, page = render(document, pictures)
    return {f"{stem}.pdf": pdf, f"{stem}.html": page}


def own_stem(name: str) -> str:
    return f"experiments/{names.key(name)}"


def drawing(chapters: Sequence[Chapter], alone: bool) -> Iterator[tuple[str, Files]]:
    """Each experiment's files, with a report of its own if `alone`. Many are drawn on all cores."""
    workers = min(cpu_count(), len(chapters))
    if workers < 2 or len(chapters) < _WORTH_WORKERS:
        yield from ((chapter.results.name, _files(chapter, alone)) for chapter in chapters)
        return
    # Studies have the most figures, and the longest work should start first.
    order = sorted(chapters, key=lambda c: (not c.has_studies, -len(c.results.scores)))
    executor = ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS)
    try:
        futures = {
            each.name: executor.submit(_files_of, each.folder, each.name, alone)
            for each in (chapter.results for chapter in order)
        }
        yield from ((name, future.result()) for name, future in futures.items())
    finally:
        executor.shutdown(kill_workers=True)


def _files(chapter: Chapter, alone: bool) -> Files:
    files = exhibit_files(chapter.exhibits)
    if alone:
        files |= document_files(chapter.document, own_stem(chapter.results.name), files)
    return files


def _files_of(folder: Path, name: str, alone: bool) -> Files:
    return _files(open_chapter(folder, name), alone)
