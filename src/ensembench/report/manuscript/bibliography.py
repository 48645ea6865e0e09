"""A manuscript's BibTeX entries, as references."""

import calendar
import re
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote

from pybtex.database import Entry, Person, parse_string
from pybtex.exceptions import PybtexError

from ensembench.core.errors import InputError, suggest
from ensembench.report import document as doc
from ensembench.report.manuscript import maths, tex
from ensembench.report.manuscript.source import Place, Source

# BibTeX's field for each of biblatex's.
_BIBLATEX = {
    "journaltitle": "journal", "location": "address", "issue": "number", "eid": "pages",
    "eprinttype": "archiveprefix", "eventtitle": "booktitle", "maintitle": "booktitle",
}  # fmt: skip
# By an entry's type, or by biblatex's word in its field `type`.
_KINDS = {
    "phdthesis": "PhD thesis", "mastersthesis": "Master’s thesis", "mathesis": "Master’s thesis",
    "thesis": "Thesis", "techreport": "Technical Report", "report": "Technical Report",
    "resreport": "Research Report",
}  # fmt: skip
_BOOKS = ("book", "mvbook", "collection", "proceedings", "manual", "phdthesis", "thesis")


class Bibliography:
    """The entries of a manuscript's .bib files."""

    def __init__(self, source: Source) -> None:
        self._entries: dict[str, Entry] = {}
        for name in source.bibliography:
            try:
                text = source.read(name)
            except InputError as error:
                raise source.place_of("bibliography").error(error) from None
            try:
                self._entries |= parse_string(text, "bibtex").entries
            except PybtexError as error:
                raise Place(source.file(name), _line_of(error, text)).error(error) from None

    def reference(self, key: str) -> doc.Reference:
        if key not in self._entries:
            raise InputError(
                f"the bibliography has no entry {key!r}. {suggest(key, self._entries)}"
            )
        entry = self._entries[key]
        fields = _fields(entry)
        if parent := self._entries.get(fields.get("crossref", "")):
            inherited = _fields(parent)
            fields = {"booktitle": inherited.get("title", "")} | inherited | fields
        try:
            return doc.Reference(key, _formatted(entry, fields))
        except InputError as error:
            raise InputError(f"in the entry {key!r}, {str(error).rstrip('.')}.") from None


def _line_of(error: PybtexError, text: str) -> int:
    """The line of the mistake. A repeated key is reported by its name alone."""
    named = text.rfind(str(error).rpartition(" ")[2])
    return getattr(error, "lineno", None) or text.count("\n", 0, max(named, 0)) + 1


def _fields(entry: Entry) -> dict[str, str]:
    """The fields that are not empty, under BibTeX's names, and with any subtitle in its title."""
    fields = {name.lower(): text for name, text in entry.fields.items() if text.strip()}
    for theirs, name in _BIBLATEX.items():
        if theirs in fields:
            fields.setdefault(name, fields[theirs])
    for name, prefix in {"title": "", "booktitle": "book", "journal": "journal"}.items():
        if name in fields and (subtitle := fields.get(f"{prefix}subtitle")):
            fields[name] += f": {subtitle}"
    if date := re.match(r"(\d{4})(?:-(\d\d))?", fields.get("date", "")):
        fields = {"year": date[1], "month": date[2] or ""} | fields
    if (month := fields.get("month", "")).isdecimal() and 0 < int(month) <= 12:
        fields["month"] = calendar.month_name[int(month)]
    return fields


def _formatted(entry: Entry, fields: Mapping[str, str]) -> doc.Text:
    """All that the entry has of a reference, in the order of BibTeX's plain style."""

    def field(name: str, before: str = "", after: str = "") -> doc.Text:
        return [before, _prose(fields[name]), after] if fields.get(name) else ""

    authors, editors = (_people(entry.persons.get(role, [])) for role in ("author", "editor"))
    if editors:
        editors += ", editor" if len(entry.persons["editor"]) == 1 else ", editors"
    pages = re.sub(r"\s*[-–]+\s*", "–", doc.plain(field("pages")))
    listed = f"{'pages' if re.search('[–,]', pages) else 'page'} {pages}" if pages else ""
    series = _joined([field("volume", "volume "), field("series")], " of ")
    kind = _KINDS.get(fields.get("type", entry.type), field("type"))
    within: doc.Text = ""
    details: list[doc.Text]
    if "journal" in fields:
        issue: doc.Text = [field("volume"), field("number", "(", ")"), f":{pages}" if pages else ""]
        details = [doc.Emph(field("journal")), issue if "volume" in fields else listed]
    elif fields.get("booktitle") and entry.type not in _BOOKS:
        book: list[doc.Text] = [editors if authors else "", doc.Emph(field("booktitle")), series]
        within, details = ["In ", _joined([*book, field("chapter", "chapter "), listed])], []
    else:
        details = [
            _joined([kind, field("number")], " "),
            series,
            field("chapter", "chapter "),
            listed,
        ]
    details += map(field, ("howpublished", "school", "institution", "organization"))
    if "journal" not in fields:
        details += map(field, ("publisher", "address"))
    details += [field("edition", after=" edition"), field("version", "version ")]
    details.append(_joined([field("month"), field("year")], " "))
    title = doc.Emph(field("title")) if entry.type in _BOOKS else field("title")
    if within and not any(map(doc.plain, details[:-1])):
        within, details = _joined([within, details[-1]]), []
    sentences = [authors or editors, title, within, _joined(details), field("isbn", "ISBN ")]
    sentences += [field("note"), field("addendum"), _joined(_links(fields))]
    return _joined(map(_with_full_stop, sentences), " ")


def _links(fields: Mapping[str, str]) -> list[doc.Text]:
    url, doi, eprint = (tex.verbatim(fields.get(name, "")) for name in ("url", "doi", "eprint"))
    links: list[doc.Text] = []
    if url:
        visited = f" (visited on {fields['urldate']})" if "urldate" in fields else ""
        links.append(["URL: ", tex.link(url, url), visited])
    archive = tex.verbatim(fields.get("archiveprefix", "arXiv"))
    if eprint.startswith("http"):
        links.append(tex.link(eprint, eprint))
    elif eprint and archive.lower() == "arxiv":
        links.append(doc.Link(f"arXiv:{eprint}", f"https://arxiv.org/abs/{quote(eprint)}"))
    elif eprint:
        links.append(f"{archive}:{eprint}")
    if doi := re.sub(r"(?i)^(https?://(dx\.)?doi\.org/|doi: ?)", "", doi):
        links.append(doc.Link(f"doi:{doi}", f"https://doi.org/{quote(doi, safe='/:;()%')}"))
    return links


def _people(people: Sequence[Person]) -> str:
    names = [_name(person) for person in people]
    if names[-1:] == ["others"]:
        return f"{', '.join(names[:-1])} et al."
    return ", and ".join([", ".join(names[:-1]), names[-1]]) if names[2:] else " and ".join(names)


def _name(person: Person) -> str:
    """Such as "T.-Y. Liu"."""

    def plain(words: Iterable[str]) -> str:
        return doc.plain(_prose(" ".join(words)))

    given = plain([*person.first_names, *person.middle_names])
    initials = re.sub(r"(\w)[^\s.-]*\.?", r"\1.", given)
    name = f"{initials} {plain([*person.prelast_names, *person.last_names])}".strip()
    return f"{name}, {plain(person.lineage_names)}" if person.lineage_names else name


def _prose(field: str) -> doc.Text:
    return tex.prose(field, maths.formula)


def _joined(parts: Iterable[doc.Text], between: str = ", ") -> doc.Text:
    """Those that are not empty."""
    present = [part for part in parts if doc.plain(part)]
    return [[between if place else "", part] for place, part in enumerate(present)]


def _with_full_stop(text: doc.Text) -> doc.Text:
    return text if doc.plain(text)[-1:] in ".?!" else [text, "."]
