"""A manuscript's files: its front matter, its text, and places in them."""

import datetime
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from ensembench.core.errors import InputError, suggest
from ensembench.core.text import read_text

MAIN_FILE = "paper.md"
_LARGEST = 5_000_000  # bytes
_FRONT = re.compile(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_KEYS = (
    "title", "subtitle", "authors", "author", "date", "abstract", "bibliography", "contents",
    "experiments", "names",
)  # fmt: skip


@dataclass(frozen=True)
class Place:
    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}"

    def error(self, message: object) -> "ManuscriptError":
        return ManuscriptError(f"{self}: {message}")


class ManuscriptError(InputError):
    """A mistake in a manuscript, whose message already names the file and the line."""


class Source:
    """A manuscript's folder.

    `body` is paper.md with blank lines for its front matter, so that its lines count true.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / MAIN_FILE
        self.texts: dict[Path, str] = {}
        text = self.read(MAIN_FILE)
        front = _FRONT.match(text)
        if front is None and re.match(r"\s*---[ \t]*\n", text):
            raise Place(self.path, 1).error("the front matter has no closing line of `---`.")
        above = text[: max(0, front.start(1))].count("\n") if front else 0
        self._front: Any = self._parsed("\n" * above + (front[1] or "") if front else "")
        self.body = "\n" * front[0].count("\n") + text[front.end() :] if front else text
        self.title, self.subtitle = self._text("title"), self._text("subtitle")
        self.date, self.abstract = self._text("date"), self._text("abstract")
        self.authors = self._authors()
        self.contents = self._front.get("contents", False) is True
        self.experiments = self._list("experiments")
        self.bibliography = self._list("bibliography")
        if "bibliography" not in self._front:
            self.bibliography = sorted(path.name for path in folder.glob("[!.]*.bib"))
        names = self._front.get("names") or {}
        if not isinstance(names, dict):
            raise self.place_of("names").error("write `names` as pairs, such as `knn: k-NN`.")
        self.names = {str(name): str(shown or name) for name, shown in names.items()}

    def file(self, name: str) -> Path:
        """A path in the folder. A manuscript may be a stranger's, so it reads nothing outside."""
        path = self.folder / name
        if not path.resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"{name} is outside the manuscript's folder, {self.folder}.")
        return path

    def read(self, name: str) -> str:
        path = self.file(name)
        self.texts[path] = read_text(path, limit=_LARGEST)
        return self.texts[path]

    def find(self, snippet: str, last: bool = False) -> Place:
        """Where the author wrote this. Markdown is parsed after the lines have been rearranged."""
        pattern = re.escape(snippet) + (r"(?![\w-])" if snippet[-1:].isalnum() else "")
        for path, text in self.texts.items():
            if starts := [found.start() for found in re.finditer(pattern, text)]:
                return Place(path, text.count("\n", 0, starts[-last]) + 1)
        return Place(self.path, 1)

    def mentions(self, experiment: str) -> bool:
        """Whether paper.md may use it, told without running it."""
        quoted = re.search(f"[\"']{re.escape(experiment)}(--|[\"'])", self.texts[self.path])
        return experiment in self.experiments or bool(quoted)

    def place_of(self, key: str) -> Place:
        return Place(self.path, self._front.lc.key(key)[0] + 1 if key in self._front else 1)

    def _parsed(self, text: str) -> Any:
        try:
            front = YAML().load(text) or {}
        except (YAMLError, ValueError) as error:
            mark = error.problem_mark if isinstance(error, MarkedYAMLError) else None
            raise Place(self.path, mark.line + 1 if mark else 1).error(
                f"the front matter is not YAML ({getattr(error, 'problem', error)}). "
                "Put a text that holds a colon in quotes."
            ) from None
        if not isinstance(front, dict):
            raise Place(self.path, 1).error("write the front matter as pairs, such as `title: A`.")
        self._front = front
        for key in front:
            if key not in _KEYS:
                hint = suggest(key, _KEYS)
                raise self.place_of(key).error(f"the front matter has no key {key!r}. {hint}")
        return front

    def _text(self, key: str) -> str:
        found = self._front.get(key)
        if isinstance(found, dict | list):
            raise self.place_of(key).error(f"`{key}` must be one text: put it in quotes.")
        if isinstance(found, datetime.date):
            return found.isoformat()
        return "" if found is None else str(found).strip()

    def _list(self, key: str) -> list[str]:
        found = self._front.get(key) or []
        return [str(each) for each in (found if isinstance(found, list) else [found])]

    def _authors(self) -> list[str]:
        """The authors, each given as a name or as pairs such as `name` and `affiliation`."""
        found = self._front.get("authors") or self._front.get("author") or []
        return [
            ", ".join(map(str, each.values())) if isinstance(each, dict) else str(each)
            for each in (found if isinstance(found, list) else [found])
        ]
