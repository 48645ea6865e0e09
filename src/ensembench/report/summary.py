"""The one page to hand over: what a model predicts and how well, for a reader who is no expert."""

from ensembench.core.errors import InputError
from ensembench.report import wording as w
from ensembench.report.document import Block, Document, Heading, Items, Paragraph, Strong, Text
from ensembench.report.experiment import ExperimentView, columns
from ensembench.report.experiment.task_types import report_of
from ensembench.report.render.markdown import to_markdown
from ensembench.results.stored import StoredResults

_MOST_DRIVERS = 4


def summary_markdown(results: StoredResults, dataset: str, model: str, strategy: str) -> str:
    """The page on one model of one dataset, as Markdown."""
    view = ExperimentView(results, datasets=[dataset])
    if (method := view.names.get((model, strategy))) not in view.ranking.order:
        raise InputError(f"{model} under {strategy} has no score on every split of {dataset}.")
    return to_markdown(Document(dataset, summary_blocks(view, str(method))))


def summary_blocks(view: ExperimentView, method: str) -> list[Block]:
    """The page on a ranked method, for a view of one dataset."""
    parts: dict[str, list[Block]] = {
        "What is predicted": [Paragraph(w.sentences(report_of(view).question(view), _data(view)))],
        "The chosen model": [Paragraph(_choice(view, method))],
        "How good it is": _quality(view, method),
        "What drives it": _drivers(view, method),
        "To bear in mind": [Items(_caveats(view, method))],
    }
    return [
        block for title, blocks in parts.items() if blocks for block in (Heading(title, 3), *blocks)
    ]


def _data(view: ExperimentView) -> str:
    [dataset], facts = view.datasets, view.facts.iloc[0]
    text = (
        f"The model learns from the {w.count(int(facts['rows']), 'row')} of {dataset}, and reads "
        f"{w.count(int(facts['features']), 'column')}"
    )
    if schema := view.results.schema(dataset):
        text += f": {w.listing(column.name for column in schema.features)}"
    return f"{text}."


def _title(view: ExperimentView, method: str) -> str:
    title = view.about[view.methods[method].model]["title"]
    return method if title.lower() == method.lower() else f"{title} ({method})"


def _choice(view: ExperimentView, method: str) -> str:
    picks, compared = view.picks, len(view.ranking.order)
    if compared == 1:
        text = f"{_title(view, method)}, the only model with a score."
    elif method == picks["best"]:
        text = f"{_title(view, method)} did best of the {compared} that were compared."
        if picks["simplest"] != method:
            text += (
                f" The simpler {_title(view, picks['simplest'])} came so close that the difference "
                "may be chance."
            )
    else:
        text = (
            f"{_title(view, method)} came {w.ordinal(view.place(method))} of the {compared} that "
            f"were compared. The recommended one is {_title(view, picks['best'])}."
        )
    if len(cuts := view.thresholds(method)):
        positive = w.quoted(view.facts["positive_label"].iloc[0])
        cut = w.significant_digits(100 * cuts.median(), 2)
        text += f" It answers {positive} where it puts the chance of that above about {cut}%."
    return text


def _quality(view: ExperimentView, method: str) -> list[Block]:
    tested = "rows that the model had not seen"
    if view.datasets_with("time"):
        tested = "rows later than those that the model learned from"
    if view.datasets_with("groups"):
        tested += ". Their copies, and other rows of their group, were kept from it too"
    verdicts: dict[bool | None, Text] = {
        True: "It does better than guessing, by more than luck would explain.",
        False: Strong("It is not shown to do better than guessing: any lead below may be luck."),
        None: "Whether it does better than guessing could not be tested.",
    }
    return [
        Paragraph([verdicts[view.verdict(method).learned], f" These figures are for {tested}."]),
        Items(report_of(view).quality(view, method)),
    ]


def _drivers(view: ExperimentView, method: str) -> list[Block]:
    """Only what was measured on this very method, and only if it learned something."""
    top = columns.top_columns(view, _MOST_DRIVERS)
    if not top or columns.subject(view) != method or view.verdict(method).learned is False:
        return []
    said = {effect.column: columns.effect_text(view, effect) for effect in columns.effects(view)}
    schema = view.results.schema(view.datasets[0])
    texts = [name for name, role in schema.roles.items() if role == "text"] if schema else []
    said |= dict.fromkeys(texts, "the words that it holds.")
    items: list[Text] = [
        [Strong(column), f": {said[column]}" if column in said else "."] for column in top
    ]
    lead = "It relies most on these columns. That describes the model, and proves no cause."
    return [Paragraph(lead), Items(items)]


def _caveats(view: ExperimentView, method: str) -> list[Text]:
    [dataset] = view.datasets
    found, schema = view.results.findings(dataset), view.results.schema(dataset)
    said: list[Text] = [finding.text for finding in found]
    told = {name for finding in found for name in finding.columns}
    roles = schema.roles if schema else {}
    if unused := [n for n, role in roles.items() if role in ("left_out", "id") and n not in told]:
        said.append(f"Not used: {w.listing(unused)}.")
    if caveats := view.facts["caveats"].iloc[0]:
        said.append(caveats)
    if len(view.ranking.order) > 1 and method == view.picks["best"]:
        said.append(
            "It was picked for doing best on these rows, so expect it to do a little worse."
        )
    holds = "new rows like these, and not for data that differ from them"
    if view.datasets_with("time"):
        holds = "the periods that were tested, and for later ones only if little changes"
    return [*said, f"{report_of(view).sample_text(view)}. The figures hold for {holds}."]
