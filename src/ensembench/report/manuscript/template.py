"""Running a manuscript's Jinja, in a sandbox, to Markdown.

What `{{ }}` prints never enters the Markdown. It is kept aside, and a numbered slot stands in its
place, so that a name such as `a_b & *c*` stays text.
"""

import math
import re
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from ensembench.core.errors import InputError, suggest
from ensembench.report import wording as w
from ensembench.report.document import Exhibit, Inline, Stale
from ensembench.report.manuscript.source import ManuscriptError, Place, Source
from ensembench.report.manuscript.values import Absent, AbsentError, Functions, Number, has_absent

# Characters for private use, which are removed from what the author wrote.
SLOT = re.compile("\ue000(\\d+)\ue001")
STALE_FROM, STALE_TO = "\ue002", "\ue003"
_RESERVED = re.compile("[\ue000-\ue003]")
_AT = "_at"
# What opens a Markdown block must stay first on its line.
_BLOCK_START = re.compile(r"\s*(?:(?:[-*+>]|#+|\d+[.)])\s+)*(?:[*_]+(?=\w))?")
_TAG = r"\{%(?! *raw)(?:(?!%\}).)*%\}"
_DEFINITION = r"\{% *(?:macro|set) .*\{% *end(?:macro|set) *%\}"
_ONLY_TAGS = re.compile(rf"^[ \t]*((?:{_TAG})+|{_DEFINITION})(?<!-%\}})[ \t]*\n", re.MULTILINE)
_QUOTED = 70


@dataclass(frozen=True)
class Placed:
    """A table or figure, with the label by which the text refers to it."""

    exhibit: Exhibit
    label: str
    place: Place
    caption: str | None = None  # Markdown, in place of its own


class Template(SandboxedEnvironment):
    """The sandbox of one manuscript.

    `stale` collects a line for each claim that fails, and for each result that is absent.
    """

    def __init__(self, source: Source) -> None:
        super().__init__(
            loader=jinja2.FunctionLoader(self._load),
            autoescape=True,
            # With a context, Jinja leaves no constant such as {{ "*a*" }} in the Markdown.
            finalize=jinja2.pass_context(lambda _, value: self._slot(value)),
            undefined=jinja2.StrictUndefined,
            keep_trailing_newline=True,
        )
        self.source, self.place = source, Place(source.path, 1)
        self.slots: list[Inline | list[Placed]] = []
        self.stale: list[str] = []
        self.globals["claim"] = self._claim
        self.filters |= {"fixed": _fixed, "listing": _listing, "markdown": Markup}

    def offer(self, functions: Functions) -> None:
        self.globals |= {name: self._guarded(each) for name, each in functions.items()}

    def run(self, text: str) -> str:
        """The Markdown of a part of paper.md, which has as many lines above it as it has there."""
        try:
            code = self.compile(_prepared(text), None, str(self.source.path))
            return self.template_class.from_code(self, code, self.make_globals(None)).render()
        except ManuscriptError:
            raise
        except Exception as error:  # An expression can raise anything, such as a division by 0.
            raise self._place_of(error).error(self._explained(error)) from error

    def compile(self, source: Any, name: Any = None, filename: Any = None, *rest: Any) -> Any:
        """Compile a template so that every call is told where it stands."""
        tree = self.parse(source, name, filename)
        for call in list(tree.find_all(nodes.Call)):
            call.kwargs.append(nodes.Keyword(_AT, nodes.Const((filename, call.lineno))))
        tree.set_environment(self)
        return super().compile(tree, name, filename, *rest)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if at := kwargs.pop(_AT, None):
            self.place = Place(Path(at[0]), at[1])
        return super().call(context, function, *args, **kwargs)

    def _load(self, name: str) -> tuple[str, str, None]:
        return _prepared(self.source.read(name)), str(self.source.file(name)), None

    def _guarded(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def guarded(*args: Any, **kwargs: Any) -> Any:
            if has_absent([*args, kwargs]):
                return Absent()
            for given in (*args, *kwargs.values()):
                if isinstance(given, jinja2.Undefined):
                    str(given)  # raises, and names it
            try:
                return function(*args, **kwargs)
            except AbsentError as error:
                self.note(str(error))
                return Absent()

        return guarded

    def note(self, problem: str, place: Place | None = None) -> None:
        if (line := f"{place or self.place}: {problem}") not in self.stale:
            self.stale.append(line)

    def _claim(self, *conditions: Any, caller: Callable[[], str] | None = None) -> Markup:
        place = self.place
        if caller is None or not conditions:
            raise InputError("write it as {% call claim(condition) %}a sentence{% endcall %}.")
        for condition in conditions:
            if not isinstance(condition, bool | jinja2.Undefined):
                raise InputError(
                    f"a claim needs a condition that is true or false, and got {str(condition)!r}."
                )
        holds, text = all(conditions), str(caller())
        if holds:
            return Markup(text)
        said = " ".join(SLOT.sub(lambda slot: self._plain(int(slot[1])), text).split())
        said = _RESERVED.sub("", said)
        said = said if len(said) <= _QUOTED else f"{said[:_QUOTED]}…"
        self.note(f"the results no longer support “{said}”", place)
        opening, end = _BLOCK_START.match(text), len(text.rstrip())
        start = min(opening.end() if opening else 0, end)
        where = f"{place.path.name}, line {place.line}"
        flag = self._slot(f" [stale: not supported by the results; {where}]")
        return Markup(f"{text[:start]}{STALE_FROM}{text[start:end]} {flag}{STALE_TO}{text[end:]}")

    def _plain(self, slot: int) -> str:
        return found if isinstance(found := self.slots[slot], str) else "…"

    def _slot(self, value: Any) -> Markup:
        if isinstance(value, Markup):
            return value
        if isinstance(value, Absent):
            self.slots.append(Stale("??"))
        elif isinstance(value, list) and value and isinstance(value[0], Placed):
            self.slots.append(value)
            return Markup(f"\n\n\ue000{len(self.slots) - 1}\ue001\n\n")
        else:
            self.slots.append(_printed(value))
        return Markup(f"\ue000{len(self.slots) - 1}\ue001")

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Close exhibits to templates: a figure holds a function, and through it the results."""
        closed = isinstance(obj, Placed)
        return not closed and super().is_safe_attribute(obj, attr, value)

    def _place_of(self, error: Exception) -> Place:
        if isinstance(error, jinja2.TemplateSyntaxError):
            return Place(Path(error.filename or self.source.path), error.lineno)
        frames = traceback.extract_tb(error.__traceback__)
        places = [Place(Path(frame.filename), frame.lineno or 1) for frame in frames]
        return next((at for at in reversed(places) if at.path in self.source.texts), self.place)

    def _explained(self, error: Exception) -> str:
        if isinstance(error, jinja2.exceptions.SecurityError):
            return f"a manuscript may not do this: {error}"
        if unknown := re.fullmatch(r"'(\w+)' is undefined", str(error)):
            return f"there is no {unknown[1]!r}. {suggest(unknown[1], self.globals)}"
        if isinstance(error, jinja2.TemplateError):
            return str(error.message)
        return re.sub(r"^[\w.<>]+\.(?=\w+\(\))", "", str(error)) or type(error).__name__


def _prepared(text: str) -> str:
    """Jinja for the author's text, with every line where it was."""
    text = _RESERVED.sub("", text)
    text = re.sub(r"<!--.*?-->", lambda c: "{#" + "\n" * c[0].count("\n") + " #}", text, flags=re.S)
    # A label such as {#intro} is no comment of Jinja's.
    text = re.sub(r"\{#([\w:.-]+)\}", "{\ue000#\\1}", text)
    # A line that holds only tags leaves no blank line, which would end a table or a paragraph.
    return _ONLY_TAGS.sub("\\1{#\n#}", text)


def _printed(value: Any) -> str:
    if isinstance(value, list | tuple):
        return w.listing(map(_printed, value), most=len(value))
    if type(value) is int and abs(value) > 9999:
        return f"{value:,}"
    if isinstance(value, float) and not isinstance(value, Number) and math.isfinite(value):
        rounded = round(value, 4) == value
        return f"{value:.12g}".replace("-", "−") if rounded else w.significant_digits(value)
    if callable(value) and not isinstance(value, jinja2.Undefined):
        raise InputError("a function is printed but not called: add its arguments in brackets.")
    return str(value)


def _fixed(value: Any, digits: int = 1) -> Any:
    if isinstance(value, Absent):
        return value
    return Number(value, w.fixed(value, digits))


def _listing(values: Iterable[Any], word: str = "and", empty: str = "none") -> Any:
    if isinstance(values, Absent):
        return values
    texts = [_printed(value) for value in values]
    return w.listing(texts, len(texts), word) or empty
