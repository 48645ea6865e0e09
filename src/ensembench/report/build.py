"""Writing report/ from results/ alone.

report.pdf and report.html hold the paper on the shipped study if its results are there, and
otherwise every experiment. An experiment that the paper does not cover, or that is one of several,
also gets a PDF and a page of its own under experiments/.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from ensembench.core.errors import InputError
from ensembench.core.resources import bundled
from ensembench.report import names
from ensembench.report.chapter import Chapter, collection, open_chapter
from ensembench.report.document import Document, exhibits
from ensembench.report.exhibit_files import Files, drawing, exhibit_files, pictures_in
from ensembench.report.folder import ReportFolder, digest, opened
from ensembench.report.render import latex, render

# Parts of the report's folder. An experiment's part is named by its key, which has no slash.
_MAIN, _TEX = "/main", "/tex"
_IS_PAPER = "paper"


def build_report(results_dir: Path, report_dir: Path, replace: bool = False) -> None:
    """Everything, from scratch."""
    chapters = {name: open_chapter(results_dir / name, name) for name in _names(results_dir)}
    if not chapters:
        inside = (results_dir / "manifest.json").is_file()
        hint = "Name the folder above it." if inside else "Run one first: ensembench run quick"
        raise InputError(f"There is no experiment under {results_dir}. {hint}")
    with opened(report_dir, replace) as folder:
        with drawing(list(chapters.values())) as drawn:
            the_paper = _paper(chapters, results_dir)
            alone = _standing_alone(chapters, the_paper)
            for chapter, files in drawn:
                _put_experiment(folder, chapter, files, chapter.results.name in alone)
        _put_main(folder, chapters, the_paper)
        folder.keep_only({_MAIN, *map(names.key, chapters)})
        _put_tex(folder)


def refresh_report(results_dir: Path, report_dir: Path, name: str, replace: bool = False) -> Path:
    """One experiment's tables and figures, and the documents that hold it. Returns its PDF."""
    chapter = open_chapter(results_dir / name, name)
    with opened(report_dir, replace) as folder:
        # The paper covers only shipped configs, so for any other no more need be read.
        shipped = (bundled("configs") / f"{name}.yaml").is_file()
        if folder.is_current(_MAIN, _IS_PAPER) and not shipped:
            _put_experiment(folder, chapter, exhibit_files(chapter.exhibits), alone=True)
            alone = True
        else:
            alone = _refresh_with_others(folder, chapter, results_dir)
        _put_tex(folder)
    return report_dir / f"{_own_stem(name) if alone else 'report'}.pdf"


def _refresh_with_others(folder: ReportFolder, chapter: Chapter, results_dir: Path) -> bool:
    """Only what changed is drawn again. Returns whether the chapter has a document of its own."""
    name = chapter.results.name
    chapters = {}
    for other in _names(results_dir):
        with _skipping(other):
            chapters[other] = chapter if other == name else open_chapter(results_dir / other, other)
    # If others' results spoil the paper, it covers nothing, and its files stay as they are.
    the_paper: Document | None = Document("", [])
    with _skipping("the paper"):
        the_paper = _paper(chapters, results_dir)
    alone = _standing_alone(chapters, the_paper)
    _put_experiment(folder, chapter, exhibit_files(chapter.exhibits), name in alone)
    if the_paper and name in alone:
        return True
    readable = {name}
    for other, each in chapters.items():
        with _skipping(other):
            if other != name and not folder.is_current(
                names.key(other), _stamp(each, other in alone)
            ):
                _put_experiment(folder, each, exhibit_files(each.exhibits), other in alone)
            readable.add(other)
    _put_main(
        folder, {other: each for other, each in chapters.items() if other in readable}, the_paper
    )
    return name in alone


def _names(results_dir: Path) -> list[str]:
    return sorted(path.parent.name for path in results_dir.glob("*/manifest.json"))


@contextmanager
def _skipping(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        print(f"The report leaves out {name}: {error}", file=sys.stderr)


def _paper(chapters: dict[str, Chapter], results_dir: Path) -> Document | None:
    return None


def _standing_alone(chapters: dict[str, Chapter], the_paper: Document | None) -> set[str]:
    if the_paper:
        return set(chapters) - set(chapters)
    return set(chapters) if len(chapters) > 1 else set()


def _own_stem(name: str) -> str:
    return f"experiments/{names.key(name)}"


def _put_experiment(folder: ReportFolder, chapter: Chapter, files: Files, alone: bool) -> None:
    name = chapter.results.name
    if alone:
        files = files | _document_files(chapter.document, _own_stem(name), files)
    folder.put(names.key(name), files, _stamp(chapter, alone))


def _put_main(
    folder: ReportFolder, chapters: dict[str, Chapter], the_paper: Document | None
) -> None:
    """The main document, with the tables and figures that belong to no one experiment."""
    document = the_paper or collection(list(chapters.values()))
    theirs = folder.files(map(names.key, chapters))
    taken = {Path(name).stem for name in theirs if name.endswith(".tex")}
    shown = exhibits(document.blocks)
    files = exhibit_files(exhibit for exhibit in shown if exhibit.key not in taken)
    files |= _document_files(document, "report", theirs | files)
    folder.put(_MAIN, files, _IS_PAPER if the_paper else "")


def _document_files(document: Document, stem: str, drawn: Files) -> Files:
    pdf, page = render(document, pictures_in(drawn))
    return {f"{stem}.pdf": pdf, f"{stem}.html": page}


def _put_tex(folder: ReportFolder) -> None:
    files = folder.files(folder.parts - {_TEX}).items()
    sources = {name: tex.decode(errors="replace") for name, tex in files if name.endswith(".tex")}
    folder.put(_TEX, {"all.tex": latex.everything(sources).encode()})


def _stamp(chapter: Chapter, alone: bool) -> str:
    """Changes with the experiment's exports, and with the release that draws them."""
    files = (path for path in chapter.results.folder.rglob("[!.]*") if path.is_file())
    exports = sorted(digest(path.read_bytes()) for path in files)
    return digest(f"{exports} {version('ensembench')} {alone}".encode())
