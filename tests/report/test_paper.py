"""The paper says only what the results say, whatever they are."""

import json
import re
from dataclasses import replace

import pytest
from report.paper_study import EXPERIMENTS, made_up, skills
from scipy import stats

from ensembench.core.errors import InputError
from ensembench.report import document as doc
from ensembench.report.paper import paper
from ensembench.report.paper.markup import text
from ensembench.report.paper.phrases import NAMES
from ensembench.report.render.numbering import Numbering
from ensembench.report.render.pdf import to_pdf

LABELS = {name.lower(): label for label, name in NAMES.items()}
NAME = "|".join(map(re.escape, sorted(LABELS, key=len, reverse=True)))
LIST = rf"(?:{NAME})(?:(?:, | and )(?:{NAME})(?! beats| loses))*"


def build(folder, skill, names=EXPERIMENTS, **options):
    return paper({name: made_up(name, skill, **options) for name in names}, folder)


def texts(document):
    yield document.abstract
    for block in document.blocks:
        if isinstance(block, doc.Paragraph):
            yield block.text
        elif isinstance(block, doc.Items):
            yield from block.items


def prose(document):
    """Also checks that every reference leads somewhere, and that no gap shows as a number."""
    numbering = Numbering(document)
    for piece in doc.inlines(list(texts(document))):
        if isinstance(piece, doc.Ref):
            numbering.label(piece.key)
    said = "\n".join(map(doc.plain, texts(document))).replace("\xa0", " ")
    assert not re.search(r"\bnan\b|\bNone\b(?! has)|[ (]–[% ]|\[[#@]", said)
    return said


def headings(document):
    return [block.text for block in document.blocks if isinstance(block, doc.Heading)]


def labels(listed):
    return [LABELS[name.lower()] for name in re.findall(NAME, listed, re.IGNORECASE)]


def found(pattern, said):
    return re.findall(pattern, said, re.IGNORECASE)


def worth(label, skill):
    voters = ("logistic", "knn", "tree", "svm_rbf", "naive_bayes")
    return max(skill[voter] for voter in voters) if label == "best voter" else skill[label]


@pytest.mark.parametrize("seed", range(3))
def test_every_comparison_follows_the_scores_when_they_are_permuted(tmp_path, seed):
    skill = skills(seed)
    said = prose(build(tmp_path, skill))

    claims = found(rf"({NAME}) (beats|loses to) (?:only )?({LIST})", said)
    assert len(claims) > 15
    for first, verb, others in claims:
        for other in labels(others):
            assert (skill[labels(first)[0]] > worth(other, skill)) == (verb == "beats")

    gaps = found(
        rf"({NAME}) (?:beats|loses to) ({NAME})(?: on \w+ data)? \(([+−][\d.]+) points", said
    )
    assert len(gaps) > 8
    for first, second, gap in gaps:
        true = 100 * (skill[labels(first)[0]] - worth(labels(second)[0], skill))
        assert float(gap.replace("−", "-")) == pytest.approx(true, abs=0.25)

    for group in ("balanced", "imbalanced"):
        best = max(made_up(group, skill).manifest["models"], key=skill.get)
        leaders = found(rf"20 {group} datasets, ({NAME}) has the best average rank", said)
        assert labels(" ".join(leaders)) == [best, best]  # in the abstract and the conclusion

    treatments = list(made_up("sampling", skill).manifest["config"]["strategies"])[1:]
    assert set(labels(" ".join(found(rf"gains most from ({NAME})", said)))) == {
        max(treatments, key=skill.get)
    }
    helpful = found(rf"a significant gain comes with ({LIST})", said)
    assert [set(labels(each)) for each in helpful] == 4 * [{t for t in treatments if skill[t] > 0}]


def test_equal_models_beat_nothing(tmp_path):
    skill = {label: 0.7 if value > 0.4 else 0.0 for label, value in skills(0).items()}
    said = prose(build(tmp_path, skill, EXPERIMENTS[:3], noise=0.02))
    # The best of five equal voters, picked with hindsight, does score higher.
    assert not found(rf"({NAME}) (beats|loses to) (?!the best voter)", said)
    assert "does not differ significantly" in said
    assert "no gain is significant" in said


def test_a_quoted_comparison_is_scipys(tmp_path):
    results = made_up("gbrff_paper", skills(0) | {"rff_boost": 0.71, "lightgbm": 0.7}, noise=0.02)
    means = results.scores.groupby(["dataset", "model"])["accuracy"].mean().unstack()
    gap = means["rff_boost"] - means["lightgbm"]
    experiments = {"balanced": made_up("balanced", skills(0)), "gbrff_paper": results}
    said = prose(paper(experiments, tmp_path))
    record = f"{(gap > 0).sum()}/0/{(gap < 0).sum()}"
    assert (
        f"({100 * gap.mean():+.1f} points, {record}, p = {stats.wilcoxon(gap).pvalue:.3f})" in said
    )
    assert f"Our RFF boosting averages {100 * means['rff_boost'].mean():.1f}%" in said


@pytest.mark.parametrize(
    ("explanation", "holds", "fails"),
    [
        (
            "much variance to average away",
            {"bagging": 0.8, "tree": 0.7, "bagging_svm": 0.69, "svm_linear": 0.7},
            {"bagging_svm": 0.8},
        ),
        ("is mostly bias", {"adaboost": 0.8, "stump": 0.7}, {"stump": 0.9}),
        ("the same say as a good one", {"stacking": 0.8, "voting": 0.7}, {"voting": 0.9}),
        ("whose bases are coded", {"random_forest": 0.8, "svm_rbf": 0.7}, {"svm_rbf": 0.9}),
        ("flexibility buys little", {"logistic": 0.99}, {"logistic": 0.3}),
    ],
)
def test_an_explanation_goes_with_its_finding(tmp_path, explanation, holds, fails):
    def said(skill):
        results = made_up("balanced", skill)
        scores = results.scores
        splice = (scores["dataset"] == "splice") & (scores["model"] == "random_forest")
        scores = scores.assign(accuracy=scores["accuracy"] + 0.03 * splice)
        return prose(paper({"balanced": replace(results, scores=scores)}, tmp_path))

    assert explanation in said(skills(0) | holds)
    assert explanation not in said(skills(0) | holds | fails)


def test_remarks_on_the_imbalanced_group_follow_its_results(tmp_path):
    skill = skills(0) | dict.fromkeys(["gradient_boosting", "xgboost", "lightgbm"], 0.9)
    skill |= {"rff_boost": 0.8, "smote": 0.09}
    results = {name: made_up(name, skill) for name in ("balanced", "imbalanced", "sampling")}
    before = prose(paper(results, tmp_path))
    reached = re.search(r"LightGBM with SMOTE reaches ([\d.]+)%, against ([\d.]+)%", before)
    assert list(map(float, reached.groups())) == pytest.approx([99, 90], abs=0.2)

    scores = results["imbalanced"].scores
    stumps = scores["complexity"].mask(scores["model"] == "rusboost", 1)
    f1 = scores["f1"].mask(scores["model"] == "knn", 1.0)
    scores = scores.assign(complexity=stumps, roc_auc=0.9, f1=f1)
    after = prose(
        paper(results | {"imbalanced": replace(results["imbalanced"], scores=scores)}, tmp_path)
    )
    assert "deserves a try" not in after
    for remark in ("RUSBoost keeps a median of 1 stump,", "where its boundary falls"):
        assert remark in after
        assert remark not in before


def test_the_zeros_are_blamed_on_the_protocol_only_if_they_go(tmp_path):
    skill = skills(0)

    def said(treated_f1):
        experiments = {name: made_up(name, skill) for name in ("balanced", *EXPERIMENTS[-2:])}
        for name, f1 in (("course_table", 0.0), ("course_table_treated", treated_f1)):
            results = experiments[name]
            experiments[name] = replace(results, scores=results.scores.assign(f1=f1))
        return prose(paper(experiments, tmp_path))

    assert "describe the protocol" in said(0.4)
    assert "describe the protocol" not in said(0.0)


def test_absent_experiments_leave_no_trace(tmp_path):
    document = build(tmp_path, skills(0), ["imbalanced"])
    assert document.covers == {"imbalanced"}
    for absent in ("The balanced group", "The four gradient methods", "The course’s table"):
        assert absent not in headings(document)
    assert "published table" not in prose(document)


def test_narrowed_and_failed_results_are_reported_as_such(tmp_path):
    failed = {("bupa", "xgboost"), ("hayes", "logistic"), ("german", "svm_poly")}
    without = ("stacking", "tree", "majority")
    document = build(tmp_path, skills(1), without=without, datasets=12, failed=failed)
    said = prose(document)
    assert "balanced has no results for the majority rule, the single tree and stacking" in said
    assert "leaves out 8 datasets and has 1 cell without a score" in said
    assert "leave out the dataset bupa" in said
    assert not found(r"stacking (beats|loses|does not differ)", said)


def test_the_paper_stands_without_rff_boosting(tmp_path):
    document = build(tmp_path, skills(2), without=("rff_boost",))
    assert "gbrff_paper" not in document.covers
    assert not found(r"RFF boosting (beats|loses|does not differ|fits)", prose(document))


@pytest.mark.parametrize(
    "change",
    [
        lambda config: config.update(datasets=config["datasets"][:10]),
        lambda config: config["datasets"][0].update(catalogue=None, path="australian.csv"),
        lambda config: config.update(metric="mcc"),
        lambda config: config["models"]["tree"].update(use="mine.py:Tree"),
    ],
)
def test_a_users_own_experiment_called_balanced_gets_no_paper(tmp_path, change):
    results = made_up("balanced", skills(0))
    change(results.manifest["config"])
    assert paper({"balanced": results}, tmp_path) is None


def test_too_few_results_get_no_paper(tmp_path):
    assert build(tmp_path, skills(0), datasets=3) is None
    assert build(tmp_path, skills(0), ["sampling"]) is None


def test_the_protocol_comes_from_the_manifest(tmp_path):
    results = made_up("balanced", skills(0))
    results.manifest["config"]["protocol"] |= {
        "outer": {"holdout": 0.35, "repeats": 2},
        "inner": {"folds": 7},
    }
    results.manifest["config"]["models"]["knn"]["grid"] = {"n_neighbors": [2, 44]}
    tables = [b for b in paper({"balanced": results}, tmp_path).blocks if isinstance(b, doc.Table)]
    cells = {doc.plain(c.text) for table in tables for row in table.rows for c in doc.cells(row)}
    assert {"2 holdouts of 35%", "7 folds", "n_neighbors ∈ {2, 44}"} <= cells


def test_times_from_unlike_cpus_are_not_passed_off_as_comparable(tmp_path):
    results = {name: made_up(name, skills(0)) for name in ("balanced", "imbalanced")}

    def said():
        document = paper(results, tmp_path)
        figures = [block for block in document.blocks if isinstance(block, doc.Figure)]
        return prose(document) + " ".join(doc.plain(figure.caption) for figure in figures)

    assert "CPUs" not in said()
    results["imbalanced"].manifest["environment"]["cpu"] = "another"
    assert "balanced on a $CPU$ *; imbalanced on another." in said()
    assert "ran on different CPUs" in said()


def test_benchmarks_are_quoted_where_rff_boosting_loses_too(tmp_path):
    cases = [
        {
            "name": name,
            "seconds": {"RFF boosting": 1.0, "LightGBM": seconds},
            "scores": {"RFF boosting": 80.0, "LightGBM": 83.0},
        }
        for name, seconds in (("small", 18.0), ("wide", 0.5))
    ]
    row = {"benchmark": "rff_fit", "what": "Fit", "method": "", "score_name": "", "cases": cases}
    (tmp_path / "benchmarks.json").write_text(json.dumps({"format": 1, "rows": [row]}))
    said = prose(build(tmp_path, skills(0), ["balanced"]))
    assert "3.0 times as fast as LightGBM (mean accuracy −3.0 points)" in said
    assert "not the fastest on wide" in said

    (tmp_path / "benchmarks.json").write_text("{")
    with pytest.raises(InputError, match=r"benchmarks\.json is damaged"):
        build(tmp_path, skills(0), ["balanced"])


def test_markup():
    pieces = ["A ", doc.Math("x * y"), ", ", doc.Emph("b"), " k-NN ", doc.Ref("c"), "."]
    assert text("a $x * y$, *b*", "", "k-NN [#c].") == pieces


def test_the_maths_and_the_tables_compile(tmp_path):
    document = build(tmp_path, skills(0), ["imbalanced", *EXPERIMENTS[-3:]])
    # Drawing is slow, and tested with the figures: an equation holds each one's key.
    blocks = [doc.Equation("x", b.key) if isinstance(b, doc.Figure) else b for b in document.blocks]
    assert to_pdf(replace(document, blocks=blocks), {}).startswith(b"%PDF")
