"""A manuscript's BibTeX entries, as references."""

from functools import cache

from pybtex.database import Entry, parse_string
from pybtex.exceptions import PybtexError
from pybtex.richtext import Text as RichText
from pybtex.style.formatting.unsrt import Style
from pybtex.style.template import FieldIsMissing

from ensembench.core.errors import InputError, suggest
from ensembench.report.document import Emph, Reference, Text
from ensembench.report.manuscript.source import Place, Source

_VENUES = ("journal", "journaltitle", "booktitle", "publisher", "school", "institution")


class Bibliography:
    def __init__(self, source: Source) -> None:
        self._entries: dict[str, Entry] = {}
        self._style = cache(lambda: Style(abbreviate_names=True))  # slow to make
        for name in source.bibliography:
            try:
                text = source.read(name)
            except InputError as error:
                raise source.place_of("bibliography").error(error) from None
            try:
                self._entries |= parse_string(text, "bibtex").entries
            except PybtexError as error:
                raise Place(source.file(name), _line_of(error, text)).error(error) from None

    def reference(self, key: str) -> Reference:
        if key not in self._entries:
            raise InputError(
                f"the bibliography has no entry {key!r}. {suggest(key, self._entries)}"
            )
        return Reference(key, _formatted(self._entries[key], self._style()))


def _line_of(error: PybtexError, text: str) -> int:
    """A repeated key is reported by its name alone."""
    named = text.rfind(str(error).rpartition(" ")[2])
    return getattr(error, "lineno", None) or text.count("\n", 0, max(named, 0)) + 1


def _formatted(entry: Entry, style: Style) -> Text:
    """In BibTeX's plain style. An entry that it has no form for gets all that it has of one."""
    venue = next((entry.fields[name] for name in _VENUES if name in entry.fields), "")
    # Outside braces the style lowers a title's capitals, which few files are written for.
    if "title" in entry.fields:
        entry = Entry(entry.type, {**entry.fields}, entry.persons)
        entry.fields["title"] = f"{{{entry.fields['title']}}}"
    if "date" in entry.fields:
        entry.fields.setdefault("year", entry.fields["date"][:4])
    try:
        text = style.format_entry("", entry).text.render_as("text")
    except (FieldIsMissing, AttributeError):
        entry.fields.setdefault("howpublished", venue)
        text = style.format_entry("", Entry("misc", entry.fields, entry.persons)).text.render_as(
            "text"
        )
    text = text.replace("--", "–")
    venue = RichText.from_latex(venue).render_as("text")
    before, found, after = text.rpartition(venue) if venue else (text, "", "")
    return [before, Emph(found), after] if found else text
