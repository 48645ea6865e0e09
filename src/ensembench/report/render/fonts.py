"""Which fonts have which characters, and how wide they are."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags

BUNDLED = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
DEJAVU = BUNDLED / "DejaVuSans.ttf"
_WIDER_IN_LATEX = {" ": 0.25, "_": 0.75, "\\": 0.5, '"': 0.53, "'": 0.34, "…": 1.2}


@cache
def _font(path: Path) -> FT2Font:
    return FT2Font(str(path))


def font_with(character: str) -> Path | None:
    """DejaVu Sans if it has the character, or else a font of this machine that has it."""
    if _font(DEJAVU).get_char_index(ord(character)):
        return DEJAVU
    return next((path for path, known in _installed() if ord(character) in known), None)


@cache
def _installed() -> list[tuple[Path, frozenset[int]]]:
    # Not matplotlib's cached list, which lacks a font that was installed since.
    paths = set(map(Path, font_manager.findSystemFonts()))
    found = []
    for path in sorted(paths, key=lambda path: ("bold" in path.name.lower(), path)):
        # A damaged font, or one of bitmaps, is of no use.
        with suppress(OSError, RuntimeError):
            font_manager.ttfFontProperty(font := FT2Font(str(path)))
            found.append((path, frozenset(font.get_charmap())))
    return found


def extra_fonts(text: Iterable[str]) -> list[Path]:
    """The fonts of this machine that the text needs: none, unless it has a script like Chinese."""
    paths = {font_with(c) for c in set(text) if not c.isascii() and c.isprintable()}
    return sorted(path for path in paths if path is not None and path != DEJAVU)


def missing_font(text: str) -> str:
    """A warning if no font of this machine has some of the text's characters, and else ""."""
    lacking = [c for c in dict.fromkeys(text) if unicodedata.category(c)[0] in "LNS"]
    lacking = [c for c in lacking if not c.isascii() and font_with(c) is None]
    if not lacking:
        return ""
    return (
        f"no font on this machine has {' '.join(lacking[:5])}{' …' if lacking[5:] else ''}, so "
        "figures and PDFs show boxes in their place. Install a font of that script, such as one "
        "of the Noto family, and draw them again."
    )


@cache
def family(path: Path) -> str:
    """The name by which matplotlib finds the font from now on."""
    font_manager.fontManager.addfont(path)
    return _font(path).family_name


@cache
def em_width(character: str) -> float:
    """The character's width in Computer Modern, the widest of the fonts that tables are set in."""
    if character.isascii() and (character.isalnum() or character in ".,:;()[]/-+=%!?"):
        font = _font(BUNDLED / "cmr10.ttf")
    elif character in _WIDER_IN_LATEX:
        return _WIDER_IN_LATEX[character]
    elif _font(DEJAVU).get_char_index(ord(character)):
        font = _font(DEJAVU)
    else:
        return 1.0
    return _advance(font, character)


def figure_width(text: str) -> float:
    """In ems of the font that figures are set in."""
    return sum(_advance(_font(DEJAVU), c) if font_with(c) == DEJAVU else 1 for c in text)


@cache
def _advance(font: FT2Font, character: str) -> float:
    font.set_size(100, 72)
    advance = font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance
    return float(advance / 65536 / 100)  # FreeType counts in 65,536ths of a point
