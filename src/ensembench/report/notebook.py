"""An experiment's tables and figures as the objects that a notebook shows."""

import io
import warnings
from collections.abc import Iterator, Mapping
from html import escape

import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.text import Text

from ensembench.report import document as doc
from ensembench.report.chapter import Chapter
from ensembench.report.experiment import across, sections, within
from ensembench.report.names import SEPARATOR
from ensembench.report.recommendation import recommend
from ensembench.report.render.fonts import missing_font
from ensembench.report.render.pictures import drawn
from ensembench.report.wording import MISSING
from ensembench.results.stored import StoredResults


def _exhibits(results: StoredResults) -> dict[str, doc.Table | doc.Figure]:
    return {each.key.partition(SEPARATOR)[2]: each for each in Chapter(results).exhibits}


def tables(results: StoredResults) -> dict[str, pd.DataFrame]:
    """The report's tables by name, such as "scores" or "scores--f1".

    Cells are as the report prints them, and a column of plain numbers is numeric. The caption is
    in `attrs["caption"]`.
    """
    return {name: _frame(t) for name, t in _exhibits(results).items() if isinstance(t, doc.Table)}


def figures(results: StoredResults) -> Mapping[str, Canvas]:
    """The report's figures by name, such as "curves". Each is drawn when it is asked for."""
    return _Figures({n: f for n, f in _exhibits(results).items() if isinstance(f, doc.Figure)})


def summary_html(results: StoredResults) -> str:
    """What was compared, the ranking and, for one dataset, the recommendation."""
    view = Chapter(results).experiment
    html = f"<p><b>{escape(results.name)}</b></p>"
    if results.scores.empty:
        return f"{html}<p>It compares no models.</p>"
    html += f"<p>{escape(sections.abstract(view))}</p>"
    if view.single and not view.ranking.scores.empty:
        return (
            html + _table_html(within.short_ranking_table(view)) + recommend(results)._repr_html_()
        )
    return html + (_table_html(across.rank_table(view)) if view.ranking.testable else "")


def _table_html(table: doc.Table) -> str:
    caption = escape(doc.plain(table.caption))
    return f"<p>{caption}</p>{_texts(table).to_html(index=False, border=0)}"


def _texts(table: doc.Table) -> pd.DataFrame:
    rows = [[doc.plain(c.text) for c in doc.cells(row)] for row in [*table.rows, *table.footer]]
    return pd.DataFrame(rows, columns=[doc.plain(column.header) for column in table.columns])


def _frame(table: doc.Table) -> pd.DataFrame:
    frame = _texts(table)
    for place, column in enumerate(table.columns):
        texts = frame.iloc[:, place]
        numbers = pd.to_numeric(texts.str.replace("−", "-").str.replace(",", ""), errors="coerce")
        if column.align == "right" and (numbers.notna() | texts.isin(["", MISSING])).all():
            frame.isetitem(place, numbers)
    index = pd.MultiIndex.from_frame(frame.iloc[:, : table.stub])
    frame = frame.iloc[:, table.stub :].set_axis(
        index if table.stub > 1 else index.get_level_values(0)
    )
    frame.attrs["caption"] = doc.plain([table.caption, " ", table.note]).strip()
    return frame


class _Figures(Mapping[str, Canvas]):
    def __init__(self, found: dict[str, doc.Figure]) -> None:
        self._found = found

    def __getitem__(self, name: str) -> Canvas:
        with drawn(self._found[name]) as canvas:
            png = io.BytesIO()
            canvas.savefig(png, format="png", dpi=120)  # also fixes the house style in its ticks
        if warning := missing_font("".join(text.get_text() for text in canvas.findobj(Text))):
            warnings.warn(warning, stacklevel=2)
        # A notebook shows a figure that pyplot did not make only if it is told how.
        vars(canvas)["_repr_png_"] = png.getvalue
        return canvas

    def __contains__(self, name: object) -> bool:
        return name in self._found

    def __iter__(self) -> Iterator[str]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def __repr__(self) -> str:
        return f"<figures: {', '.join(self)}>"
