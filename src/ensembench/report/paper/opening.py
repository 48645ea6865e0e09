"""The abstract and the introduction."""

from ensembench.report import wording as w
from ensembench.report.document import Heading, Text
from ensembench.report.paper import findings
from ensembench.report.paper import phrases as p
from ensembench.report.paper.markup import items, paragraph, text, when
from ensembench.report.paper.study import Study


def abstract(study: Study) -> Text:
    return text(
        f"""We compare {len(study.models)} classifiers (ensembles, and the single learners that
        they are built from) on {len(study.facts)} public datasets, by nested cross-validation
        and with tests corrected for multiple comparisons.""",
        *map(findings.leader, study.groups.values()),
        findings.combining(study),
        findings.treatments(study),
        findings.rff_boosting(study),
    )


def introduction(study: Study) -> p.Blocks:
    facts = study.facts
    rarest = facts.loc[facts["minority_share"].idxmin()]
    reproduced = {"gbrff_paper", "course_table"} & set(study.experiments)
    return [
        Heading("Introduction"),
        paragraph("""
            An ensemble combines many models in the hope that their errors cancel. Bagging averages
            models fitted to resampled data, boosting adds models that correct one another, and
            stacking learns whom to trust. All three are standard advice for tabular data, and all
            cost more than the model that they are built from. Someone with a new dataset wants to
            know which to try, what it is likely to gain over a simple model, and whether a gain
            seen in a table would survive another sample. This report follows the ensemble methods
            project of Université Lumière Lyon 2 [@course], and asks:"""),
        items(
            "Which methods classify best, and which of their differences are more than chance?",
            "Does an ensemble do better than one of its own members, properly tuned?",
            when(
                "sampling" in study.experiments,
                "When one class is rare, what do resampling and cost-sensitive learning add?",
            ),
            when(
                study.gradient,
                """Can a kernel method, approximated by boosting random Fourier features, compete
                with boosted trees in score and in time?""",
            ),
        ),
        paragraph(
            f"""The data make these questions hard in three ways. The datasets are small, down to
            {facts["rows"].min():,} rows, so a score depends on the split, and a model that is
            tuned and scored on the same rows looks better than it is. Their classes are unequal,
            down to {rarest["positives"]} positives among the {rarest["rows"]:,} rows of
            *{rarest.name}*, where always answering “no” is right
            {p.percent(1 - rarest["minority_share"])} of the time. And they are unlike one
            another, with {facts["features"].min()} to {facts["features"].max()} features on
            unrelated scales, so that no one setting suits them all. We answer with nested
            cross-validation, a measure suited to the balance of the classes, and tests that take
            the dataset as the unit of evidence."""
        ),
        paragraph(
            """[#methodology] presents the methods, [#experiments] the data and the protocol, and
            [#results] the comparison.""",
            when("rff_study" in study.illustrations, "[#rff_study] shows RFF boosting at work."),
            when(
                "kernel_study" in study.illustrations,
                """[#kernel_study] looks closely at the kernel machines and AdaBoost, following a
                practical of EPFL [@practical].""",
            ),
            when(
                reproduced,
                f"""[#published] checks our code against
                {w.agree(reproduced, "a published table", "two published tables")}.""",
            ),
            "[#limits] says what the study cannot show, and [#conclusion] concludes.",
        ),
    ]
