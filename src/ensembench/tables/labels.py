"""Turns the target column into numbered classes, and says how."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from ensembench.core.errors import InputError, suggest
from ensembench.core.types import Integers, Targets
from ensembench.tables import limits
from ensembench.tables.columns import SchemaInferrer
from ensembench.tables.numerals import is_number, parse_all
from ensembench.tables.roles import usual_spellings
from ensembench.tables.schema import ColumnSchema
from ensembench.tables.values import alike_spellings, check_range
from ensembench.tables.wording import counted, listed, option, quoted, rows_named
from ensembench.tables.words import NO, YES, fold, meaning, natural_order, spell

_OTHER_YES_AND_NO = [
    ("ja", "nein"), ("ja", "nee"), ("ja", "nej"), ("oui", "non"), ("sí", "no"), ("si", "no"),
    ("sì", "no"), ("sim", "não"), ("wahr", "falsch"), ("vrai", "faux"),
]  # fmt: skip
# A class with a larger share than this is not plainly the one to look for.
_RARE = 1 / 3
_MOST_LISTED = 20
_MOST_IN_A_NAME = 4
_SIGNS = {meaning(word) for word in ("-1", "0", "1", "-", "+")}


@dataclass(frozen=True)
class Target:
    """The target column as classes or as a quantity."""

    # The positions of the rows that have a value, and their classes or quantities.
    labelled: Integers
    y: Targets
    # A quantity has none.
    names: tuple[str, ...]
    account: str
    caveats: tuple[str, ...]
    column: ColumnSchema


def read_classes(
    inferrer: SchemaInferrer,
    target: str,
    positive: Sequence[str] | None,
    as_written: bool,
    asked: bool,
) -> Target:
    """`asked`: the user said that these are classes, however many there are."""
    table = inferrer.table
    where = f"{table.where}, column {quoted(target)}"
    codes, words = inferrer.words(target)
    counts = np.bincount(codes).tolist()
    caveats = []
    if not as_written:
        spellings = inferrer.sizes(target)
        usual = usual_spellings(spellings, meaning, keep_codes=not inferrer.as_is)
        caveats += _about_spellings(target, usual)
        words = [word and usual[word] for word in words]
        no_labels = _no_labels(set(usual.values()), positive or (), inferrer.is_no_number)
        words = [None if word in no_labels else word for word in words]
        if no_labels:
            caveats.append(
                f"In column {quoted(target)}, {listed(map(quoted, sorted(no_labels)))} is read as "
                f"no label. If it is a class, give {option('categorical', target)}."
            )
        if all(is_number(word) for word in words if word):
            check_range(table, target, parse_all([word or "" for word in words], ".")[0][codes])

    sizes: Counter[str] = Counter()
    for word, count in zip(words, counts, strict=True):
        if word is not None:
            sizes[word] += count
    labels = sorted(sizes, key=natural_order)
    has_label = np.array([word is not None for word in words])[codes]
    if not labels:
        raise InputError(f"{where} is empty: no row has a label.")
    if len(labels) == 1:
        first, last = table.rows[has_label][[0, -1]]
        raise InputError(
            f"{where} has one class only: every label from row {first} to row {last} is "
            f"{quoted(labels[0])}. Two classes are needed."
            + ("" if has_label.all() else " If an empty cell means the other, write it in.")
            + "".join(f" {caveat}" for caveat in table.caveats)
        )

    def census(some: Sequence[str]) -> str:
        """A label that occurs once may be a typing mistake, so its row is given."""

        def size(label: str) -> str:
            if sizes[label] > 1:
                return counted(sizes[label], "row")
            return f"only row {table.rows[np.argmax(codes == words.index(label))]}"

        shown = [f"{quoted(label)} ({size(label)})" for label in some[:_MOST_LISTED]]
        return listed([*shown, *some[_MOST_LISTED:]], _MOST_LISTED)

    if len(labels) > 2 and not positive:
        _refuse_unless_classes(where, target, sizes, census(labels), as_written or asked)
        if not as_written:
            caveats += _doubts(target, labels, sizes, census)
        names, class_of = tuple(labels), {label: number for number, label in enumerate(labels)}
        account = f"Target {quoted(target)} has {len(labels)} classes: {census(labels)}."
    else:
        if positive:
            wanted = {label for given in positive for label in _find(where, given, labels)}
            why = "as asked"
        else:
            choice, why, in_doubt = _choose(labels, sizes, inferrer.as_is)
            wanted = {choice}
            if in_doubt:
                caveats.append(
                    f"The positive class was not given: {quoted(choice)} is taken, {why}. "
                    f"To choose it, give {option('positive', 'LABEL')}."
                )
        positives = [label for label in labels if label in wanted]
        negatives = [label for label in labels if label not in wanted]
        if not negatives:
            raise InputError(
                f"{where}: `positive` (--positive) names every label, leaving one class."
            )
        if len(negatives) > 1:
            caveats.append(f"The negative class joins several labels: {census(negatives)}.")
        names = (_class_name(negatives), _class_name(positives))
        class_of = {label: int(label in wanted) for label in labels}
        account = (
            f"Target {quoted(target)}: the positive class is {census(positives)}, {why}; "
            f"the negative class is {census(negatives)}."
        )
    if not has_label.all():
        unlabelled = table.rows[~has_label]
        caveats.append(
            f"Left out {counted(len(unlabelled), 'row')} with no label in column "
            f"{quoted(target)}: {rows_named(unlabelled)}."
        )
    y = np.array([class_of.get(word or "", -1) for word in words], dtype=np.int64)[codes][has_label]
    column = ColumnSchema(
        target, "target", levels=tuple(labels), stored_as_text=target in table.stored_as_text
    )
    return Target(np.flatnonzero(has_label), y, names, account, tuple(caveats), column)


def _refuse_unless_classes(
    where: str, target: str, sizes: Counter[str], census: str, declared: bool
) -> None:
    """Of a target with three labels or more. `declared`: it is known to hold categories."""
    has = f"{where} has {len(sizes):,} labels: {census}."
    two = (
        f"For two classes, name the positive labels with {option('positive', 'LABEL')}; "
        "the rest make the negative class."
    )
    too_many = len(sizes) > limits.MOST_CLASSES
    insist = "" if too_many else f" If each label is a class, give {option('categorical', target)}."
    if not declared:
        scattered = len(sizes) > max(5, sizes.total() / 2)
        meanings = {meaning(label) for label in sizes}
        if scattered:
            raise InputError(
                f"{has} It looks like an id or free text and not like classes, since few rows "
                f"share a label. Check `target` (--target).{insist}"
            )
        if meanings <= YES | NO and not meanings <= _SIGNS:
            raise InputError(
                f"{has} They look like yes and no, spelled in several ways. {two}{insist}"
            )
    if too_many:
        raise InputError(
            f"{has} The limit is {limits.MOST_CLASSES} classes: join the rare ones. {two}"
        )


def _doubts(
    target: str, labels: list[str], sizes: Counter[str], census: Callable[[Sequence[str]], str]
) -> list[str]:
    """Reasons to think that these labels are not so many classes."""
    doubts = []
    for label in labels:
        # "grade 1" is no misspelling of "grade 2".
        common = {
            fold(other): other
            for other in labels
            if sizes[other] >= 10 * sizes[label] and _letters(other) != _letters(label)
        }
        if nearest := get_close_matches(fold(label), common, n=1, cutoff=0.65):
            doubts.append(f"{census([label])} for {quoted(common[nearest[0]])}")
    if not doubts:
        return []
    return [
        f"In column {quoted(target)}, a class may be a typing mistake: {listed(doubts)}. "
        "If so, correct it: each spelling is taken as a class."
    ]


def _letters(label: str) -> str:
    return re.sub(r"[\d.,]", "", fold(label))


def _no_labels(
    labels: set[str], positive: Sequence[str], is_no_number: Callable[[str], bool]
) -> set[str]:
    """The words like NA that stand for no label here, though elsewhere they might be a class."""
    asked = {meaning(spell(part)) for given in positive for part in given.split(",")}
    doubtful = {label for label in labels if is_no_number(label) and meaning(label) not in asked}
    others = labels - doubtful
    if "+" in others:
        doubtful.discard("-")
        others = labels - doubtful
    if len(others) < 2:
        # Beside 1 or "yes", NA is more likely missing than the other class.
        return doubtful if all(meaning(label) in YES | NO for label in others) else set()
    if all(is_number(label) or meaning(label) in YES | NO for label in others):
        return doubtful
    # None, mild, severe.
    return {label for label in doubtful if fold(label) not in ("none", "nil")}


def _find(where: str, given: str, labels: list[str]) -> list[str]:
    word = spell(given)
    if word in labels:
        return [word]
    bare = meaning(spell(word.strip("'")))
    found = [label for label in labels if meaning(label) == meaning(word)]
    found = found or [label for label in labels if meaning(spell(label.strip("'"))) == bare]
    if not found and word in ("true", "false"):
        # What YAML makes of an unquoted yes or no.
        synonyms = YES if word == "true" else NO
        found = [label for label in labels if meaning(label) in synonyms]
    if len(found) == 1:
        return found
    if "," in given:
        return [label for part in given.split(",") for label in _find(where, part, labels)]
    raise InputError(
        f"{where} has no label {quoted(given)}, given as `positive` (--positive). "
        f"{suggest(word, labels)}"
    )


def _choose(labels: list[str], sizes: Counter[str], as_is: bool) -> tuple[str, str, bool]:
    """The positive one of two labels, the reason, and whether the choice is in doubt."""
    for yes, no in (labels, labels[::-1]):
        in_other_language = not as_is and (fold(yes), fold(no)) in _OTHER_YES_AND_NO
        if in_other_language or (meaning(yes) in YES and meaning(no) in NO):
            return yes, f"by convention against {quoted(no)}", False
    if sizes[labels[0]] == sizes[labels[1]]:
        return labels[1], "because it sorts last and the classes are equal in size", True
    rarer = min(labels, key=sizes.__getitem__)
    return rarer, "because it is the rarer", sizes[rarer] > _RARE * sizes.total()


def _about_spellings(target: str, usual: dict[str, str]) -> list[str]:
    """Which labels that look alike were joined, and which were kept apart."""
    caveats = []
    if joined := [f"{quoted(a)} is read as {quoted(b)}" for a, b in usual.items() if a != b]:
        caveats.append(
            f"In column {quoted(target)}, {listed(joined)}. If they are different classes, give "
            f"{option('categorical', target)}."
        )
    alike = alike_spellings(dict.fromkeys(usual.values()), meaning).values()
    if apart := [" and ".join(map(quoted, each)) for each in alike if len(each) > 1]:
        caveats.append(
            f"In column {quoted(target)}, these are different classes: {listed(apart)}. "
            "If they mean the same, spell them alike."
        )
    return caveats


def _class_name(labels: list[str]) -> str:
    if len(labels) <= _MOST_IN_A_NAME:
        return " or ".join(labels)
    return listed(labels, _MOST_IN_A_NAME - 1)
