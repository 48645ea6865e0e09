"""Figures drawn to bytes, the same on every run."""

import io
import math
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import matplotlib.style
from matplotlib.figure import Figure as Canvas
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogFormatterMathtext, ScalarFormatter
from PIL import Image

from ensembench.report import style
from ensembench.report.document import Figure
from ensembench.report.render import fonts

_HEAVIEST_SVG = 120_000  # bytes; past it, the web page gets a PNG
_NO_DATES = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": None}
# By the most that an axis may span, as a ratio: the first digits of the ticks that get a label.
_MINOR_LABELS = {2.5: "123456789", 6: "2346", 120: "25"}
_MAGNITUDES = {0: "", 3: "k", 6: "M", 9: "B"}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Picture:
    pdf: bytes
    web: bytes
    web_format: str


Pictures: TypeAlias = Mapping[str, Picture]


def picture(figure: Figure) -> Picture:
    with drawn(figure) as canvas:
        # Laid out once: with any engine in place, each save would first draw it all for nothing.
        if engine := canvas.get_layout_engine():
            engine.execute(canvas)
        canvas.set_layout_engine(None)
        pdf = _save(canvas, "pdf")
        svg = _compact(_save(canvas, "svg"))
        if len(svg) <= _HEAVIEST_SVG:
            return Picture(pdf, svg, "svg")
        return Picture(pdf, _png(canvas), "png")


def image(figure: Figure, kind: str) -> bytes:
    """The figure as "pdf", "svg" or "png"."""
    with drawn(figure) as canvas:
        return _save(canvas, kind)


@contextmanager
def drawn(figure: Figure) -> Iterator[Canvas]:
    """The figure on a canvas, with the house style in force whatever the user's matplotlibrc."""
    with matplotlib.style.context(["default", style.RC]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        canvas = Canvas(figsize=figure.size, layout="constrained")
        figure.draw(canvas)
        _plain_ticks(canvas)
        _add_fonts(canvas)
        yield canvas


def _save(canvas: Canvas, kind: str) -> bytes:
    buffer = io.BytesIO()
    canvas.savefig(buffer, format=kind, metadata=_NO_DATES[kind])
    return buffer.getvalue()


def _png(canvas: Canvas) -> bytes:
    buffer = io.BytesIO()
    pixels = Image.open(io.BytesIO(_save(canvas, "png"))).convert("RGB")
    pixels.quantize(256, Image.Quantize.FASTOCTREE).save(buffer, "png")
    return buffer.getvalue()


def _compact(svg: bytes) -> bytes:
    """Drop the comments, the indentation and coordinates' digits past a hundredth of a point."""
    svg = re.sub(rb"<!--.*?-->|<metadata>.*?</metadata>|<!DOCTYPE.*?>", b"", svg, flags=re.DOTALL)
    svg = re.sub(
        rb' (?:d|x|y)="[^"]*"', lambda found: re.sub(rb"(\.\d\d)\d+", rb"\1", found[0]), svg
    )
    return re.sub(rb"\s+", b" ", svg).replace(b"> <", b"><")


def _plain_ticks(canvas: Canvas) -> None:
    """Ticks that stand alone, where matplotlib uses mathtext or puts "1e6" in a corner."""
    for axes in canvas.axes:
        for axis in (axes.xaxis, axes.yaxis):
            largest = max(map(abs, axis.get_view_interval()))
            if isinstance(axis.get_major_formatter(), ScalarFormatter) and not 1e-4 < largest < 1e4:
                axis.set_major_formatter(FuncFormatter(partial(_whole_tick, largest=largest)))
            if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
                axis.set_major_formatter(FuncFormatter(_log_tick))
            if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
                low, high = sorted(axis.get_view_interval())
                digits = next((d for span, d in _MINOR_LABELS.items() if high < span * low), "")
                axis.set_minor_formatter(FuncFormatter(partial(_minor_tick, digits=digits)))


def _whole_tick(value: float, _position: object, largest: float) -> str:
    """A very large or very small tick, with its own magnitude: 25,000, 250k or 2×10⁻⁶."""
    power = 0 if 1 <= largest < 1e5 else 3 * math.floor(math.log10(largest) / 3)
    suffix = _MAGNITUDES.get(power, "×10" + str(power).translate(_SUPERSCRIPTS))
    scaled = round(value / 10**power, 9)
    return f"{scaled:,.12g}{suffix}".replace("-", "−") if scaled else "0"


def _log_tick(value: float, _position: object = None) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e5:
        return f"{value:g}"
    mantissa, exponent = f"{value:.1e}".split("e")
    power = "10" + str(int(exponent)).translate(_SUPERSCRIPTS)
    return power if mantissa == "1.0" else f"{float(mantissa):g}×{power}"


def _minor_tick(value: float, _position: object, digits: str) -> str:
    return _log_tick(value) if f"{value:e}"[0] in digits else ""


def _add_fonts(canvas: Canvas) -> None:
    for text in canvas.findobj(Text):
        if extra := fonts.extra_fonts(text.get_text()):
            text.set_fontfamily([*text.get_fontfamily(), *map(fonts.family, extra)])
