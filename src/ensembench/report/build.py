"""Writing report/ from results/ and a manuscript. Only what has changed is drawn again.

report.pdf and report.html hold the paper if there is one, or else the only experiment, or else an
overview of them all. Beside a paper or another experiment, each has its report under experiments/.
"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ensembench.core.errors import InputError
from ensembench.core.files import relative_path
from ensembench.core.resources import bundled
from ensembench.report import names
from ensembench.report import wording as w
from ensembench.report.chapter import Chapter, open_chapter
from ensembench.report.document import Figure, exhibits
from ensembench.report.exhibit_files import Files, document_files, drawing, exhibit_files, own_stem
from ensembench.report.folder import MAIN, TEX, ReportFolder, digest, opened
from ensembench.report.manuscript.source import MAIN_FILE, Source
from ensembench.report.overview import overview
from ensembench.report.render import latex
from ensembench.report.render.fonts import missing_font
from ensembench.report.render.latex_paper import to_latex
from ensembench.report.render.numbering import Numbering

if TYPE_CHECKING:
    from ensembench.report.manuscript.paper import Paper

_MOST_WARNINGS = 10
_SHIPPED = "/shipped"  # in the index, for the bundled manuscript wherever it is installed


def build_report(
    results_dir: Path, report_dir: Path, replace: bool = False, paper: Path | None = None
) -> list[str]:
    """Bring the whole report up to date.

    Parameters
    ----------
    results_dir, report_dir : Path
        The folder that holds the experiments, and the one to write.
    replace : bool, default=False
        Overwrite files that ensembench did not write, or that were edited since.
    paper : Path, optional
        The folder of a manuscript. By default, the one that this report was last built from, or
        else paper/ beside the results or the shipped one, if its experiments have been run.

    Returns
    -------
    list of str
        The file, line and text of each sentence that the results no longer support.
    """
    with opened(report_dir, replace) as folder:
        build = _Build(results_dir, folder)
        if not build.experiments:
            inside = (results_dir / "manifest.json").is_file()
            hint = "Name the folder above it." if inside else "Run one first: ensembench run quick"
            raise InputError(f"There is no experiment under {results_dir}. {hint}")
        source = Source(paper) if paper else build.find_source()
        written = build.read(source) if source else None
        build.put_experiments(build.experiments, beside_paper=bool(source))
        if source and written:
            build.put_paper(source, written)
        else:
            build.put_main(build.experiments)
        folder.keep_only({MAIN, *map(names.key, build.experiments)})
        build.put_tex()
    return written.stale if written else []


def refresh_report(results_dir: Path, report_dir: Path, name: str, replace: bool = False) -> Path:
    """Write one experiment's tables and figures, and the documents that hold it.

    Neither another experiment's damage nor a mistake in the manuscript stops this. They, and
    sentences that the results no longer support, are reported on standard error.

    Returns
    -------
    Path
        The PDF that reports the experiment.
    """
    with opened(report_dir, replace) as folder:
        build = _Build(results_dir, folder)
        build.chapter(name)
        in_main = build.refresh(name)
        build.put_tex()
    return report_dir / f"{'report' if in_main else own_stem(name)}.pdf"


class _Build:
    def __init__(self, results_dir: Path, folder: ReportFolder) -> None:
        self.results_dir, self.folder = results_dir, folder
        self.experiments = sorted(path.parent.name for path in results_dir.glob("*/manifest.json"))
        self.chapter = cache(lambda name: open_chapter(results_dir / name, name))
        self.stamp = cache(lambda name: _stamp(results_dir / name))
        self._warned_of_font = False

    def find_source(self) -> Source | None:
        last = self.folder.noted(MAIN, "paper")
        if isinstance(last, str) and last != _SHIPPED:
            path = Path(relative_path(self.folder.path / last, Path()))
            if (path / MAIN_FILE).is_file():
                return Source(path)
            _warn(f"The report was built from {path / MAIN_FILE}, which is gone.")
        for path in (self.results_dir.parent / "paper", bundled("paper")):
            # Many projects have a paper/paper.md, and only ours lists experiments.
            if (path / MAIN_FILE).is_file() and b"experiments:" in (path / MAIN_FILE).read_bytes():
                source = Source(path)
                lacking = [name for name in source.experiments if name not in self.experiments]
                if source.experiments and not lacking:
                    return source
                if last or len(lacking) < len(source.experiments):
                    _warn(f"{source.path} is not built: it also needs {w.listing(lacking)}.")
        return None

    def read(self, source: Source) -> "Paper":
        # Imported late: a run's own report needs none of a manuscript's libraries.
        from ensembench.report.manuscript.paper import read_paper

        return read_paper(source, self.experiments, self.chapter)

    def refresh(self, name: str) -> bool:
        """Returns whether report.pdf reports the experiment."""
        folder, uses = self.folder, self.folder.noted(MAIN, "uses") or []
        try:
            source = self.find_source()
            if source and (name in uses or source.mentions(name)):
                self._refresh_paper(source, name)
                return True
            beside_paper = bool(source)
        except InputError as error:
            _warn(f"The paper could not be built: {error}")
            beside_paper = bool(folder.noted(MAIN, "paper"))
        if not beside_paper:
            readable = self._readable(self.experiments)
            self.put_experiments(readable, beside_paper=False)
            self.put_main(readable)
            return len(readable) == 1
        self.put_experiments([name], beside_paper=True)
        if MAIN in folder.parts and folder.noted(MAIN, "results") != self._stamps(uses):
            _warn(f"{folder.path / 'report.pdf'} is out of date. `ensembench report` rebuilds it.")
        return False

    def _refresh_paper(self, source: Source, name: str) -> None:
        paper = self.read(source)
        used = [each for each in self.experiments if each in (name, *paper.uses)]
        self.put_experiments(self._readable(used), beside_paper=True)
        self.put_paper(source, paper)
        for line in paper.stale[:_MOST_WARNINGS]:
            _warn(f"warning: {line}")
        if len(paper.stale) > _MOST_WARNINGS:
            _warn(f"`ensembench report` lists all {len(paper.stale)} places.")

    def _readable(self, experiments: Iterable[str]) -> list[str]:
        found = []
        for name in experiments:
            with _skipping(name):
                self.chapter(name)
                found.append(name)
        return found

    def _stamps(self, experiments: Iterable[str]) -> dict[str, str]:
        return {name: self.stamp(name) for name in experiments if name in self.experiments}

    def put_experiments(self, experiments: list[str], beside_paper: bool) -> None:
        alone = beside_paper or len(experiments) > 1
        stamps = {
            name: digest(f"{self.stamp(name)} {alone} {_code()}".encode()) for name in experiments
        }
        changed: list[Chapter] = [
            self.chapter(name)
            for name in experiments
            if not self.folder.is_current(names.key(name), stamps[name])
        ]
        for name, files in drawing(changed, alone):
            # With no stamp it is drawn again next time, when the font may be there.
            stamp = "" if self._lacks_font(files, self.chapter(name).figure_text) else stamps[name]
            self.folder.put(names.key(name), files, stamp)

    def _lacks_font(self, files: Files, more: str = "") -> bool:
        """Whether the files show a character that no font has. The first time, it warns."""
        texts = (each.decode() for name, each in files.items() if name.endswith((".html", ".tex")))
        if (warning := missing_font("".join([more, *texts]))) and not self._warned_of_font:
            _warn(f"warning: {warning}")
            self._warned_of_font = True
        return bool(warning)

    def put_main(self, experiments: list[str]) -> None:
        chapters = [self.chapter(name) for name in experiments]
        document = chapters[0].document if len(chapters) == 1 else overview(chapters)
        drawn = self.folder.files(map(names.key, experiments))
        files = document_files(document, "report", drawn)
        self._lacks_font(files)
        self.folder.put(MAIN, files)

    def put_paper(self, source: Source, paper: "Paper") -> None:
        """With the tables and figures that are the paper's alone."""
        folder, document = self.folder, paper.document
        recipes = {
            key: digest(f"{self.stamp(name)} {choices} {_code()}".encode())
            for key, (name, choices) in paper.recipes.items()
        }
        before = folder.noted(MAIN, "figures") if folder.is_current(MAIN, "") else None
        kept = {key for key in recipes if (before or {}).get(key) == recipes[key]}
        theirs = folder.files(names.key(name) for name in paper.uses if name not in paper.lacks)
        taken = {Path(name).stem for name in theirs if name.endswith(".tex")}
        own = [each for each in exhibits(document.blocks) if each.key not in taken]
        files = {
            n: c for n, c in folder.files([MAIN] if kept else []).items() if Path(n).stem in kept
        }
        drawn = {each.key for each in own if isinstance(each, Figure) and each.key in kept}
        files |= exhibit_files(own, Numbering(document), drawn)
        files |= document_files(document, "report", theirs | files)
        files["paper.tex"] = to_latex(document).encode(errors="replace")
        shipped = source.folder.resolve() == bundled("paper").resolve()
        origin = _SHIPPED if shipped else relative_path(source.folder, folder.path)
        results = self._stamps(paper.uses)
        if self._lacks_font(files):
            recipes = {}
        folder.put(MAIN, files, paper=origin, uses=paper.uses, results=results, figures=recipes)
        if paper.lacks:
            _warn(f"The paper has no results of {w.listing(paper.lacks)} to report.")

    def put_tex(self) -> None:
        files = self.folder.files(self.folder.parts - {TEX}).items()
        sources = {
            name: tex.decode(errors="replace")
            for name, tex in files
            if name.endswith(".tex") and "/" in name
        }
        self.folder.put(TEX, {"all.tex": latex.everything(sources).encode()})


def _warn(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def _skipping(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        _warn(f"The report leaves out {name}: {error}")


def _stamp(folder: Path, pattern: str = "[!.]*") -> str:
    files = (path for path in folder.rglob(pattern) if path.is_file())
    return digest(" ".join(sorted(digest(path.read_bytes()) for path in files)).encode())


@cache
def _code() -> str:
    """Changes with the code that draws, so that no older drawing is taken for current."""
    package = Path(__file__).parent
    kinds = ("*.py", "*.typ", "*.css", "*.js")
    return " ".join(
        [_stamp(package.parent / "analysis", "*.py"), *(_stamp(package, k) for k in kinds)]
    )
