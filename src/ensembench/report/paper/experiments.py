"""The data and the protocol, read from the manifests."""

from dataclasses import replace
from math import prod
from typing import Any

from ensembench.report import names
from ensembench.report import wording as w
from ensembench.report.document import Column, Heading, Paragraph, Table
from ensembench.report.experiment import Experiment, protocol
from ensembench.report.paper import phrases as p
from ensembench.report.paper.markup import paragraph, text, when
from ensembench.report.paper.study import Study

_MANY_DUPLICATES = 0.1
_SCALES = {"standard": "standardised", "l2": "unit rows", "minmax": "0 to 1", "none": "as given"}
_LIBRARIES = ("python", "scikit-learn", "imbalanced-learn", "xgboost", "lightgbm")


def experiments_section(study: Study) -> p.Blocks:
    return [Heading("Experiments", key="experiments"), *_data(study), *_protocol(study)]


def _data(study: Study) -> p.Blocks:
    facts = study.facts
    tables = [
        replace(protocol.dataset_table(group.experiment), caption=f"The {name} datasets.")
        for name, group in study.groups.items()
    ]
    groups = (
        f"""The {len(group.experiment.facts)} **{group.name}** datasets have
        {p.percent(group.experiment.facts["minority_share"].min())} to
        {p.percent(group.experiment.facts["minority_share"].max())} of positives, and models are
        tuned and judged on {group.metric} ([#{table.key}])."""
        for group, table in zip(study.groups.values(), tables, strict=True)
    )
    return [
        Heading("Datasets, in two groups", 2),
        paragraph(
            f"""We use {len(facts)} binary tasks of {facts["rows"].min():,} to
            {facts["rows"].max():,} rows, from the UCI, KEEL, StatLib and PROMISE collections.
            Where a source has several classes, one class or a few are set against the rest. We
            divide the tasks by the share of their smaller class, because that share decides what
            a good model is: with classes of similar size every error counts alike, whereas with a
            rare class the point is to find it.""",
            *groups,
        ),
        _caveats(study),
        *tables,
    ]


def _caveats(study: Study) -> Paragraph | None:
    facts = study.facts
    repeated = (facts["duplicate_rows"] / facts["rows"]).sort_values(ascending=False)
    repeated = repeated[repeated >= _MANY_DUPLICATES]
    shares = w.listing(f"*{dataset}* ({100 * share:.0f}%)" for dataset, share in repeated.items())
    related = [stem for stem in ("abalone", "yeast") if facts.index.str.startswith(stem).sum() > 1]
    return paragraph(
        "Some faults of these data bear on the results.",
        when(
            related,
            f"""The {" tasks share their rows, as do the ".join(f"*{s}*" for s in related)}
            tasks{when(len(related) == 1, " share their rows")}, so they are not independent
            pieces of evidence.""",
        ),
        when(
            shares,
            f"""At least a tenth of the rows repeat an earlier row in {shares}; a test row may then
            have a twin in the training set, which flatters models that memorise.""",
        ),
        when("vowel0" in facts.index, "The speakers of *vowel0* are on both sides of a split."),
        when("pima" in facts.index, "In *pima*, missing measurements are written as zeros."),
        when("splice" in facts.index, "The DNA bases of *splice* are coded as the numbers 1 to 4."),
        "The command `ensembench datasets` gives each dataset’s origin and credit.",
    )


def splits(experiment: Experiment) -> str:
    """Such as "2 × 5 folds" or "10 holdouts of 20%"."""
    outer = experiment.config["protocol"]["outer"]
    repeats = outer.get("repeats") or 1
    if outer.get("holdout"):
        return f"{w.count(repeats, 'holdout')} of {100 * outer['holdout']:g}%"
    return f"{when(repeats > 1, f'{repeats} × ')}{outer['folds']} folds"


def candidates(entry: dict[str, Any]) -> int:
    """The size of a model's grid."""
    return prod(len(values) for values in (entry.get("grid") or {}).values())


def _protocol(study: Study) -> p.Blocks:
    overview, grids = _overview(study), _grids(study)
    environment = next(iter(study.groups.values())).experiment.results.manifest["environment"]
    versions = w.listing(f"{key} {environment[key]}" for key in _LIBRARIES if key in environment)
    machine = f" The runs used {versions}{_machines(study)}"
    return [
        Heading("Protocol", 2, "protocol"),
        paragraph(f"""
            Scores come from nested cross-validation, since choosing parameters on the test rows
            would bias them upwards [@nested]. An outer, stratified split sets the *test* rows
            aside. The rest are divided into inner folds, each of which serves in turn as the
            *validation* set for every point of the model’s grid. The point with the best mean
            validation score is refitted on all the *training* rows, and scored once on the test
            rows. All models see the same splits, so their scores are paired. [#{overview.key}]
            gives the splits of each experiment, and [#{grids.key}] the grids."""),
        paragraph("""
            Missing numbers are replaced by the median, numeric features are scaled, and categories
            are one-hot encoded. These steps, like resampling and the choice of a threshold, are
            fitted anew on the training part of every split, inner splits and the folds of stacking
            included. No test or validation row is ever resampled."""),
        overview,
        grids,
        Paragraph(
            [
                text("""
                    Apart from RFF boosting, the RVM, the landmark model and the two committees,
                    which are our own code, the models come from scikit-learn [@sklearn],
                    imbalanced-learn [@imblearn], XGBoost and LightGBM. On outer split $i$, counted
                    from 0, the inner folds, the sampler and the model all take the experiment’s
                    seed plus $i$. Each fit runs on one thread, and times are CPU times. The command
                    `ensembench run` followed by an experiment’s name repeats it, and
                    `ensembench report` rebuilds this document, with every number in its text, from
                    the stored results."""),
                when(versions, machine),
            ]
        ),
    ]


def _machines(study: Study) -> str:
    by_cpu: dict[str, list[str]] = {}
    for experiment in (*study.experiments.values(), *map(Experiment, study.illustrations.values())):
        by_cpu.setdefault(experiment.cpu, []).append(experiment.name)
    if len(by_cpu) == 1:
        return f", on {next(iter(by_cpu))}."
    where = "; ".join(f"{w.listing(run)} on {cpu}" for cpu, run in by_cpu.items())
    return f". Their CPUs differ, so times compare only within an experiment: {where}."


def _overview(study: Study) -> Table:
    rows = []
    for name, experiment in study.experiments.items():
        config = experiment.config
        tuned = any(candidates(entry) > 1 for entry in config["models"].values())
        rows.append(
            [
                name,
                str(len(experiment.datasets)),
                str(len(experiment.models)),
                splits(experiment),
                f"{config['protocol']['inner']['folds']} folds" if tuned else "none",
                experiment.metric_title,
                _SCALES[config["protocol"]["scale"]],
                str(config["seed"]),
            ]
        )
    numbers = ("Datasets", "Models", "Seed")
    headers = (
        "Experiment",
        "Datasets",
        "Models",
        "Test",
        "Validation",
        "Metric",
        "Features",
        "Seed",
    )
    return Table(
        names.key("paper", "protocols"),
        "The experiments and their protocols.",
        [Column(header, "right" if header in numbers else "left") for header in headers],
        rows,
        note="r × k folds: k-fold cross-validation, repeated r times. Unit rows: each row is "
        "scaled to length 1.",
    )


def settings(entry: dict[str, Any]) -> str:
    """A model's grid and fixed parameters. This is the config's text, so it takes no markup."""
    said = [
        f"{name} ∈ {{{', '.join(map(protocol.value_text, values))}}}"
        for name, values in (entry.get("grid") or {}).items()
    ]
    said += [f"{k} = {protocol.value_text(v)}" for k, v in (entry.get("params") or {}).items()]
    return "; ".join(said) or "not tuned"


def _grids(study: Study) -> Table:
    """One row for each distinct setting of a model, in the groups and in the sampling study."""
    compared = [study.experiments[n] for n in (*study.groups, "sampling") if n in study.experiments]
    used: dict[tuple[str, str, str], list[str]] = {}
    for experiment in compared:
        for model in experiment.models:
            setting = settings(experiment.config["models"][model])
            key = model, experiment.about[model]["title"], setting
            used.setdefault(key, []).append(experiment.name[0].upper())
    legend = ", ".join(f"{each.name[0].upper()} for {each.name}" for each in compared)
    columns = [Column(header, "left") for header in ("Name", "Method", "In")]
    return Table(
        names.key("paper", "grids"),
        "The models, under their names in the tables, and the values that were tried.",
        [*columns, Column("Grid", "left", wrap=True)],
        [[model, title, " ".join(where), grid] for (model, title, grid), where in used.items()],
        note=f"In: {legend}. n_estimators is T, and d the number of features after encoding. An "
        "l1_ratio of 0 is the L2 penalty, and 1 the L1 penalty. Unless stated, boosted trees have "
        "a learning rate of 0.1.",
    )
