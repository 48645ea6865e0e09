"""YAML read as people mean it, with the line of every value.

ruamel.yaml gives the tree of nodes. A scalar's type depends on its key, so it is given here:
``010`` is a label under `positive` and ten under `params`.
"""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ruamel import yaml
from ruamel.yaml import tokens
from ruamel.yaml.error import YAMLError

from ensembench.core.errors import InputError

MOST_BYTES = 1_000_000
MOST_DEPTH = 20
MOST_VALUES = 100_000

Place = tuple[str | int, ...]

_INTEGER = re.compile(r"[-+]?\d+(_\d{3})*")
_FLOAT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# Under these keys a scalar is a name or a label, so `positive: 010` means the text 010.
_TEXT_KEYS = {
    "name", "description", "focus", "use", "scale", "path", "target", "positive", "drop",
    "groups", "time", "categorical", "missing", "sheet", "separator", "decimal", "encoding", "skip",
    "trust", "text", "against",
}  # fmt: skip
# Under these keys a scalar goes to an estimator, for which the text "no" would be true.
_PARAMETER_KEYS = {"params", "grid", "space"}
_PARAMETER_WORDS = {"yes": True, "on": True, "no": False, "off": False}
# Text pasted from a web page or a word processor brings no-break spaces and minus signs.
_AS_TYPED = str.maketrans("\u00a0\u2212", " -")
_OPENING = (
    tokens.BlockMappingStartToken,
    tokens.BlockSequenceStartToken,
    tokens.FlowMappingStartToken,
    tokens.FlowSequenceStartToken,
)
_CLOSING = (tokens.BlockEndToken, tokens.FlowMappingEndToken, tokens.FlowSequenceEndToken)
_CURLY_QUOTES = {"“": "”", "‘": "’", "„": "“", "«": "»"}


@dataclass(frozen=True)
class Origin:
    """Where a config came from, for messages."""

    name: str
    lines: dict[Place, int] = field(default_factory=dict)

    def at(self, place: Place) -> str:
        for length in range(len(place), -1, -1):
            if place[:length] in self.lines:
                return f"{self.name}, line {self.lines[place[:length]]}"
        return ", ".join(filter(None, [self.name, ".".join(map(str, place))]))

    def error(self, place: Place, message: str) -> InputError:
        return InputError(f"{self.at(place)}: {message}")


def parse(text: str, name: str) -> tuple[Any, Origin]:
    text = re.sub(r"(?m)[ \t\u00a0]+$", "", text)
    try:
        # ruamel.yaml warns of an anchor that is defined again, which YAML allows.
        with warnings.catch_warnings(action="ignore"):
            root = _yaml().compose(_as_meant(text, name))
    except YAMLError as error:
        raise _syntax_error(error, text, name) from None
    except (AssertionError, ValueError, OverflowError) as error:
        if isinstance(error, InputError):
            raise
        # An unknown %YAML version, or an escape past Unicode.
        raise InputError(f"{name}: not valid YAML: {error}.") from None
    if root is None:
        raise InputError(f"{name} is empty. A config lists `datasets` and `models`.")
    reader = _Reader(Origin(name, {(): root.start_mark.line + 1}))
    return reader.read(root, ()), reader.origin


def _yaml() -> yaml.YAML:
    return yaml.YAML(typ="safe", pure=True)


def _as_meant(text: str, name: str) -> str:
    """With plain spaces and hyphens, except inside quotes and blocks, and a minus in a word."""
    typed = text.translate(_AS_TYPED)
    characters = list(typed)
    for token in _scalars(typed, name):
        start, end = token.start_mark.index, token.end_mark.index
        is_quoted = not token.plain or token.value[0] in _CURLY_QUOTES
        if is_quoted or not _FLOAT.fullmatch(token.value.removesuffix("/d").replace("_", "")):
            # Each line's indentation is left as it is.
            for found in re.finditer(r"\S.*" if is_quoted else r"\S+", text[start:end]):
                characters[start + found.start() : start + found.end()] = found[0]
        if token.plain and re.match(r":[,\[\]{}]", typed[end - 1 : end + 1]):
            # In {tree:, C:[1]}, ruamel.yaml takes each colon for part of the word.
            characters[end - 1] = ": "
    return "".join(characters)


def _scalars(text: str, name: str) -> Iterator[Any]:
    depth = 0
    for token in _yaml().scan(text):
        depth += isinstance(token, _OPENING) - isinstance(token, _CLOSING)
        if depth > MOST_DEPTH:
            raise InputError(
                f"{name}, line {token.start_mark.line + 1}: nested more than {MOST_DEPTH} deep."
            )
        if isinstance(token, tokens.ScalarToken):
            yield token


def _syntax_error(error: YAMLError, text: str, name: str) -> InputError:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        return InputError(f"{name}, line {line}: not valid YAML: {str(error).splitlines()[0]}.")
    problem = " ".join(filter(None, [getattr(error, key, "") for key in ("context", "problem")]))
    if (start := getattr(error, "context_mark", None)) and start.line != mark.line:
        problem += f" (it begins on line {start.line + 1})"
    hint = " YAML takes spaces, not tabs." if "'\\t'" in problem else ""
    return InputError(f"{name}, line {mark.line + 1}: not valid YAML: {problem}.{hint}")


class _Reader:
    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self._values = 0

    def read(self, node: yaml.Node, place: Place) -> Any:
        self._count(node, len(place))
        if not str(node.tag).startswith("tag:yaml.org,2002:") or "python/" in str(node.tag):
            raise self._error(node, f"the tag {node.tag} is not supported.")
        if isinstance(node, yaml.MappingNode):
            pairs = self._pairs(node, len(place))
            return {name: self._child(*pair, (*place, name)) for name, pair in pairs.items()}
        if isinstance(node, yaml.SequenceNode):
            self._refuse_decimal_commas(node)
            return [self._child(each, each, (*place, i)) for i, each in enumerate(node.value)]
        return _scalar(node, place)

    def _child(self, key: yaml.Node, value: yaml.Node, place: Place) -> Any:
        self.origin.lines[place] = key.start_mark.line + 1
        return self.read(value, place)

    def _pairs(self, node: yaml.Node, depth: int) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        self._count(node, depth)
        if not isinstance(node, yaml.MappingNode):
            raise self._error(node, "`<<` merges mappings only.")
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "a key must be a plain name.")
            if str(key.tag).endswith(":merge"):
                for each in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    merged = self._pairs(each, depth + 1) | merged
            elif (name := _text(key)) in own:
                first = own[name][0].start_mark.line + 1
                raise self._error(
                    key,
                    f"duplicate key {name!r}, first given on line {first}. Remove one, or, to run "
                    "a model twice, give each its own label and `use:`.",
                )
            else:
                own[name] = (key, value)
        return merged | own

    def _count(self, node: yaml.Node, depth: int) -> None:
        self._values += 1
        if depth > MOST_DEPTH:
            raise self._error(node, f"its aliases nest more than {MOST_DEPTH} deep.")
        if self._values > MOST_VALUES:
            raise self._error(node, f"more than {MOST_VALUES:,} values, with aliases expanded.")

    def _refuse_decimal_commas(self, node: yaml.SequenceNode) -> None:
        """``[0,5, 1]`` is three numbers to YAML, and two to its author."""
        pairs = list(zip(node.value, node.value[1:], strict=False))
        tight = [(a, b) for a, b in pairs if b.start_mark.index - a.end_mark.index == 1]
        for left, right in tight:
            texts = [each.value if isinstance(each.value, str) else "" for each in (left, right)]
            if not (_INTEGER.fullmatch(texts[0]) and texts[1].isdecimal()):
                continue
            leading_zero = len(texts[1]) > 1 and texts[1].startswith("0")
            if len(tight) < len(pairs) or leading_zero:
                raise self._error(
                    left,
                    f"is {','.join(texts)} one number or two? Write a decimal with a point, "
                    "thousands with no mark, and a space after each comma of a list.",
                )

    def _error(self, node: yaml.Node, message: str) -> InputError:
        return InputError(f"{self.origin.name}, line {node.start_mark.line + 1}: {message}")


def as_number(value: Any) -> Any:
    """The number that a text spells; anything else comes back as it is."""
    text = value.translate(_AS_TYPED) if isinstance(value, str) else ""
    if _INTEGER.fullmatch(text) and len(text) < 100:
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) or _INTEGER.fullmatch(text) else value


def _text(node: yaml.Node) -> str:
    text = str(node.value)
    plain = getattr(node, "style", None) is None
    if plain and len(text) > 1 and _CURLY_QUOTES.get(text[0]) == text[-1]:
        return text[1:-1]
    return text


def _scalar(node: yaml.Node, place: Place) -> Any:
    text = _text(node)
    if getattr(node, "style", None) is not None or text != node.value:
        return text
    if text in ("", "~") or text.lower() == "null":
        return "" if place == ("description",) else None
    keys = [key for key in place if isinstance(key, str)]
    is_parameter = not _PARAMETER_KEYS.isdisjoint(keys)
    if not is_parameter and keys and keys[-1] in _TEXT_KEYS:
        return text
    if not isinstance(number := as_number(text), str):
        return number
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if is_parameter:
        return None if text == "None" else _PARAMETER_WORDS.get(text.lower(), text)
    return text
