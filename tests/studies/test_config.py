import textwrap

import pytest
from studies import tiny

from ensembench.config.load import load_experiment
from ensembench.core.errors import InputError
from ensembench.experiment.studies.plan import plan_studies

MOONS = "datasets: {generator: moons}"
FILES = {
    "text.csv": "a,b,y\n" + "".join(f"{i}.5,{'uv'[i % 3 == 0]},{i % 2}\n" for i in range(20)),
    "holes.csv": "a,b,y\n,3.5,1\n" + "".join(f"{i}.5,{i * i % 7}.5,{i % 2}\n" for i in range(20)),
}
# The study's lines, of which the first is line 3 of the file; the line at fault; the message.
MISTAKES = [
    ([MOONS, "models: tree"], 2, "needs a `kind`"),
    ([MOONS, "kind: gird", "models: tree"], 4, "Did you mean 'grid'"),
    (["kind: grid", MOONS, "fold: 3", "models: tree"], 5, "Did you mean 'folds'"),
    (["kind: grid", MOONS, "models: {}"], 5, "lists nothing"),
    (["kind: grid", MOONS, "models:", "  svm_rfb:"], 6, "Did you mean 'svm_rbf'"),
    (["kind: grid", MOONS, "models:", "  stump:"], 6, "two candidates or more"),
    (["kind: grid", MOONS, "models: tree", "along: max_dept"], 6, "Did you mean 'max_depth'"),
    (["kind: grid", MOONS, "models: tree", "boundaries: tre"], 6, "Did you mean 'tree'"),
    (["kind: grid", MOONS, "models: tree", "folds: 3", "holdout: 0.2"], 7, "not both"),
    (["kind: grid", "datasets: {generator: moons, n: 12}", "models: tree"], 4, "at most 6 folds"),
    (["kind: grid", "datasets: [pima, pima]", "models: tree"], 4, "two datasets are called"),
    (["kind: grid", MOONS, "models:", "  tree:", "    vary: {}"], 7, "unknown key 'vary'"),
    (["kind: boundaries", MOONS, "models:", "  rvm:", "    vary:", "      sigm: [1]"],
     8, "'sigma'"),
    (["kind: boundaries", MOONS, "models:", "  rvm: {vary: {sigma: 1}, params: {sigma: 2}}"],
     6, "is varied"),
    (["kind: boundaries", MOONS, "models:", "  rvm: {vary: {sigma: {log: [1, 9], steps: 201}}}"],
     2, "201 panels"),
    (["kind: boundaries", "datasets: pima", "models: tree"],
     4, "two numeric features, and pima has 8"),
    (["kind: boundaries", "datasets: {path: text.csv, target: y}", "models: tree"],
     4, "b of text is text"),
    (["kind: boundaries", "datasets: {path: holes.csv, target: y}", "models: tree"],
     4, "1 of the rows"),
    (["kind: boundaries", "datasets: car4", "models: tree"], 4, "two classes, and car4 has 4"),
    (["kind: boundaries", MOONS, "models: tree", "metric: brier"], 6, "scored by Brier score"),
    (["kind: grid", MOONS, "models:", "  tree:", "    search:"], 7, "a search averages several"),
    (["kind: rounds", MOONS, "models:", "  tree:"], 6, "has no rounds"),
    (["kind: rounds", MOONS, "models:", "  adaboost: {params: {n_estimators: 3}}"], 6, "remove it"),
    (["kind: curves", MOONS, "models: tree"], 5, "no model varies"),
    (["kind: curves", MOONS, "models: {tree: {vary: {criterion: [gini]}}}"], 5, "plain numbers"),
    (["kind: stress", "datasets: pima", "models: tree", "vary: {noise: [0, 1]}"], 4, "generator"),
    (["kind: stress", MOONS, "models: tree", "vary: {nois: [0, 1]}"], 6, "Did you mean 'noise'"),
    (["kind: stress", MOONS, "models: tree", "vary: {minority: [0.5, 2]}"], 6, "0.5; got 2"),
]  # fmt: skip


@pytest.mark.parametrize(("lines", "line", "message"), MISTAKES)
def test_a_mistake_is_refused_with_its_line(tmp_path, lines, line, message):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    text = "studies:\n  mine:\n" + textwrap.indent("\n".join(lines), "    ")
    with pytest.raises(InputError) as refusal:
        plan_studies(tiny.from_yaml(tmp_path, text))
    assert f"c.yaml, line {line}:" in str(refusal.value)
    assert message in str(refusal.value)


def test_a_default_grid_leaves_out_what_is_varied():
    given = tiny.only("planes", models={"svm_rbf": {"vary": {"sigma": [1, 2]}}})
    [study] = plan_studies(load_experiment(given))
    assert list(study.models["svm_rbf"].recipe.grid) == ["C"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rff_study", "kernel_study"])
def test_a_shipped_config_plans_work_for_every_study(name):
    studies = plan_studies(load_experiment(name))
    assert len(studies) >= 5
    assert all(study.tasks for study in studies)
