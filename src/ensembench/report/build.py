"""Writing report/ from results/ alone.

report.pdf and report.html hold the paper on the shipped study if its results are there, and
otherwise every experiment. An experiment that the paper does not cover, or that is one of several,
also gets a PDF and a page of its own under experiments/.
"""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from filelock import FileLock

from ensembench.errors import InputError
from ensembench.report import names
from ensembench.report.chapter import Chapter, collection
from ensembench.report.document import Document, Figure, Table, exhibits
from ensembench.report.folder import ReportFolder, digest
from ensembench.report.gradient import gradient_methods
from ensembench.report.paper import paper
from ensembench.report.render import latex, render
from ensembench.report.render.pictures import Picture, picture
from ensembench.resources import bundled
from ensembench.results import load_results

# Parts of the report folder. An experiment's part has its key as its name, which has no slash.
_MAIN, _TEX = "/main", "/tex"


def build_report(results_dir: Path, report_dir: Path) -> None:
    """Everything, from scratch."""
    chapters = _open_all(results_dir)
    with _Builder(report_dir).writing() as builder:
        the_paper = _paper(chapters, results_dir)
        for name, chapter in chapters.items():
            builder.add_experiment(chapter, _stands_alone(name, the_paper, chapters))
        builder.add_main(the_paper, chapters)
        builder.folder.keep_only({_MAIN, *map(names.key, chapters)})


def refresh_report(results_dir: Path, report_dir: Path, name: str) -> Path:
    """One experiment's tables and figures, and the documents that hold it. Returns its PDF."""
    with _Builder(report_dir).writing() as builder:
        if builder.has_paper and not (bundled("configs") / f"{name}.yaml").is_file():
            # The paper covers only shipped configs, so no other experiment need be read.
            builder.add_experiment(Chapter(load_results(results_dir / name)), own_document=True)
            return report_dir / f"{_own_stem(name)}.pdf"
        chapters = _open_all(results_dir, needed=name)
        the_paper = _paper(chapters, results_dir)
        alone = _stands_alone(name, the_paper, chapters)
        builder.add_experiment(chapters[name], alone)
        if the_paper is None or not alone or not builder.has_paper:
            for other in [other for other in chapters if other != name]:
                with _skipping(other):
                    chapter = chapters.pop(other)
                    own = _stands_alone(other, the_paper, {**chapters, other: chapter})
                    builder.add_experiment(chapter, own, reuse=True)
                    chapters[other] = chapter
            builder.add_main(the_paper, dict(sorted(chapters.items())))
    return report_dir / (f"{_own_stem(name)}.pdf" if alone else "report.pdf")


def _open_all(results_dir: Path, needed: str | None = None) -> dict[str, Chapter]:
    """By folder name. If only one is `needed`, the others may be unreadable."""
    folders = {path.parent.name for path in results_dir.glob("*/manifest.json")}
    chapters = {}
    for name in sorted({*folders, needed} if needed else folders):
        with _skipping(name if needed not in (None, name) else None):
            results = load_results(results_dir / name)
            # A copied folder keeps its manifest, and must not overwrite the original's files.
            chapters[name] = Chapter(replace(results, manifest={**results.manifest, "name": name}))
    if not chapters:
        inside = (results_dir / "manifest.json").is_file()
        hint = "Name the folder above it." if inside else "Run one first: ensembench run quick"
        raise InputError(f"There is no experiment under {results_dir}. {hint}")
    return chapters


@contextmanager
def _skipping(name: str | None) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        if name is None:
            raise
        print(f"The report leaves out {name}: {error}", file=sys.stderr)


def _paper(chapters: dict[str, Chapter], results_dir: Path) -> Document | None:
    return paper({name: chapter.results for name, chapter in chapters.items()}, results_dir)


def _stands_alone(name: str, the_paper: Document | None, chapters: dict[str, Chapter]) -> bool:
    return name not in the_paper.covers if the_paper else len(chapters) > 1


def _own_stem(name: str) -> str:
    return f"experiments/{names.key(name)}"


class _Builder:
    def __init__(self, report_dir: Path) -> None:
        self.report_dir = report_dir
        self.pictures: dict[str, Picture] = {}

    @contextmanager
    def writing(self) -> Iterator["_Builder"]:
        """Two runs that end together take turns, so that neither loses the other's files."""
        lock = f"ensembench-report-{digest(bytes(self.report_dir.resolve()))}.lock"
        with FileLock(Path(tempfile.gettempdir()) / lock, mode=0o666):
            self.folder = ReportFolder(self.report_dir)
            self.has_paper = self.folder.is_current(_MAIN, "paper")
            yield self
            self.folder.put(_TEX, {})
            files = self.folder.files().items()
            sources = {
                name: tex.decode(errors="replace") for name, tex in files if name.endswith(".tex")
            }
            self.folder.put(_TEX, {"all.tex": latex.everything(sources).encode()})
            self.folder.save()

    def add_experiment(self, chapter: Chapter, own_document: bool, reuse: bool = False) -> None:
        part, stamp = names.key(chapter.results.name), _stamp(chapter.results.folder, own_document)
        if reuse and self.folder.is_current(part, stamp):
            self._reuse_pictures(self.folder.files(part))
            return
        files = self._exhibit_files(chapter.exhibits)
        if own_document:
            files |= self._document_files(chapter.document, _own_stem(chapter.results.name))
        self.folder.put(part, files, stamp)

    def add_main(self, the_paper: Document | None, chapters: dict[str, Chapter]) -> None:
        document = the_paper or collection(list(chapters.values()))
        gradient = gradient_methods({name: each.experiment for name, each in chapters.items()})
        taken = {
            Path(name).stem for part in chapters for name in self.folder.files(names.key(part))
        }
        shared = exhibits([*(gradient.blocks() if gradient else ()), *document.blocks])
        files = self._exhibit_files(each for each in shared if each.key not in taken)
        files |= self._document_files(document, "report")
        self.folder.put(_MAIN, files, "paper" if the_paper else "")

    def _exhibit_files(self, shown: Iterable[Table | Figure]) -> dict[str, bytes]:
        files = {}
        for exhibit in shown:
            if isinstance(exhibit, Table):
                files[f"tables/{exhibit.key}.tex"] = latex.table(exhibit).encode(errors="replace")
                continue
            if exhibit.key not in self.pictures:
                self.pictures[exhibit.key] = picture(exhibit)
            drawn, stem = self.pictures[exhibit.key], f"figures/{exhibit.key}"
            files[f"{stem}.pdf"] = drawn.pdf
            files[f"{stem}.{drawn.web_format}"] = drawn.web
            files[f"{stem}.tex"] = latex.figure(exhibit).encode(errors="replace")
        return files

    def _document_files(self, document: Document, stem: str) -> dict[str, bytes]:
        pdf, page = render(document, self.pictures)
        return {f"{stem}.pdf": pdf, f"{stem}.html": page}

    def _reuse_pictures(self, files: dict[str, bytes]) -> None:
        for name, web in files.items():
            stem, _, kind = name.rpartition(".")
            if kind in ("svg", "png"):
                self.pictures[Path(name).stem] = Picture(files[f"{stem}.pdf"], web, kind)


def _stamp(folder: Path, own_document: bool) -> str:
    """Changes with the experiment's exports, and with the code that draws them."""
    return digest(f"{_fingerprint(folder.rglob('*'))} {_code()} {own_document}".encode())


@cache
def _code() -> str:
    package = Path(__file__).parent.parent
    sources = [*(package / "report").rglob("*"), *(package / "analysis").rglob("*")]
    return _fingerprint(path for path in sources if path.suffix != ".pyc")


def _fingerprint(paths: Iterable[Path]) -> str:
    files = (path for path in paths if path.is_file() and not path.name.startswith("."))
    return "".join(sorted(digest(path.read_bytes()) for path in files))
