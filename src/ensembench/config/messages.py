"""pydantic's findings, reworded with the file, the line and a suggestion."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ensembench.config.document import Origin, Place
from ensembench.config.grids import PlacedError
from ensembench.core.errors import InputError, suggest

_MOST_SHOWN = 8


def explain(
    error: ValidationError, data: Any, schema: type[BaseModel], origin: Origin
) -> InputError:
    findings = error.errors()
    # A misspelt key also makes the intended one look missing.
    misspelt = {each["loc"][:-1] for each in findings if each["type"] == "extra_forbidden"}
    findings = [f for f in findings if f["type"] != "missing" or f["loc"][:-1] not in misspelt]
    lines = [_line(finding, data, schema, origin) for finding in findings]
    return InputError("\n".join(list(dict.fromkeys(lines))[:_MOST_SHOWN]))


def _line(finding: ErrorDetails, data: Any, schema: type[BaseModel], origin: Origin) -> str:
    place = _place(finding["loc"], data)
    key = finding["loc"][-1] if finding["loc"] else "the config"
    named = next((part for part in reversed(place) if isinstance(part, str)), "the config")
    cause = finding.get("ctx", {}).get("error")
    if isinstance(cause, PlacedError):
        place = (*place, cause.key)
    if cause is not None:
        message = str(cause)
    elif finding["type"] == "extra_forbidden":
        message = f"unknown key {key!r}. {suggest(key, _keys_at(schema, finding['loc'][:-1]))}"
        if "grid" in _keys_at(schema, finding["loc"][:-1]):
            message += " A model's parameters go under `params:` or `grid:`."
    elif finding["type"] == "missing":
        message = f"the key {key!r} is missing."
    elif named == "grid" and finding["input"] is None:
        message = "the grid is empty. List parameters, or write `grid: {}` for no tuning."
    else:
        wants_mapping = finding["type"] in ("model_type", "dict_type", "model_attributes_type")
        rule = "should be a mapping (key: value)" if wants_mapping else finding["msg"]
        rule = rule.removeprefix("Input ").rstrip(".")
        joint = " " if rule.startswith("should") else ": "
        message = f"{named}{joint}{rule}; got {str(finding['input'])[:80]!r}."
    return f"{origin.at(place)}: {message}"


def _place(location: Place, data: Any) -> Place:
    """The location as a path in the user's document, which has none of pydantic's tags."""
    place: list[str | int] = []
    for position, part in enumerate(location):
        if isinstance(data, list) and isinstance(part, str):
            # Labelled entries may be written as a list.
            for index, each in enumerate(data):
                if each == part or (isinstance(each, dict) and part in each):
                    place.append(index)
                    data = each
                    break
        if isinstance(data, list) and isinstance(part, int) and part < len(data):
            found = True
        else:
            is_tag = position + 1 < len(location) and isinstance(data, dict)
            found = isinstance(data, dict) and part in data
            found = found and not (is_tag and not isinstance(data[part], dict | list))
        if found:
            place.append(part)
            data = data[part]
    return tuple(place)


def _keys_at(schema: type[BaseModel], location: Place) -> set[str]:
    sections = [schema]
    for part in location:
        tagged = [s for s in sections if len(sections) > 1 and _has_tag(s, part)]
        inner = [
            section
            for each in sections
            if part in each.model_fields
            for section in _sections(each.model_fields[str(part)].annotation)
        ]
        sections = tagged or inner or sections
    return {key for section in sections for key in section.model_fields}


def _has_tag(section: type[BaseModel], tag: str | int) -> bool:
    fields = section.model_fields
    return tag in fields or any(tag in get_args(each.annotation) for each in fields.values())


def _sections(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections(argument)
