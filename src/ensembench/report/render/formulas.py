"""Typst maths as inline SVG, which looks the same in every browser and needs no font."""

import html
import re
from collections.abc import Sequence

import typst

_SIZE = 10  # points to an em
# An inline formula stands on a page 3 em high, with its baseline 1 em above the foot.
_INLINE = "#page(height: 3em)[#box(height: 2em)#box(${}$)]"
_DISPLAY = "#page(margin: 0.3em)[$ {} $]"
_SETUP = (
    f"#set text(size: {_SIZE}pt)\n#set page(width: auto, height: auto, margin: 0pt, fill: none)"
)


def to_svg(formulas: Sequence[tuple[str, bool]]) -> tuple[list[str], str]:
    """An element for each (formula, is it displayed), and one with the glyphs that they share."""
    if not formulas:
        return [], ""
    pages = [(_DISPLAY if shown else _INLINE).format(source.strip()) for source, shown in formulas]
    source = "\n".join([_SETUP, *pages]).encode()
    compiled = typst.compile(source, format="svg", ignore_system_fonts=True)
    images = compiled if isinstance(compiled, list) else [compiled]
    glyphs: dict[str, None] = {}
    elements = []
    for (formula, shown), image in zip(formulas, images, strict=True):
        svg = re.sub(r">\s+<", "><", image.decode())
        glyphs.update(dict.fromkeys(re.findall(r"<symbol.*?</symbol>", svg, re.DOTALL)))
        opening, body = re.sub(r"<defs.*?</defs>", "", svg, flags=re.DOTALL).split(">", 1)
        width, height = map(float, re.findall(r'viewBox="0 0 (\S+) (\S+)"', opening)[0])
        elements.append(
            f'<svg class="{"display" if shown else "inline"}" role="img" '
            f'aria-label="{html.escape(formula)}" viewBox="0 0 {width:.2f} {height:.2f}" '
            f'style="width:{width / _SIZE:.3f}em">{body.strip()}'
        )
    return elements, f'<svg class="glyphs" aria-hidden="true"><defs>{"".join(glyphs)}</defs></svg>'
