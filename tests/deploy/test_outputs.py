"""What `export` and `predict` write, and what they leave alone."""

import shutil
from pathlib import Path

import joblib
import pytest
import sklearn

pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.fixture
def export(churn, cli):
    return lambda *more: cli("export", churn.results, "--model", "tree", "-o", "m.joblib", *more)


@pytest.mark.parametrize("content", ["a,b\n", "\nmy notes\n", "prediction,truth\n1,0\n"])
def test_predict_leaves_a_users_file_alone_unless_told(churn, predict, content):
    Path("mine.csv").write_text(content)
    status, _, err = predict(churn, churn.rows[:3], "-o", "mine.csv")
    assert (status, "--replace" in err, Path("mine.csv").read_text()) == (2, True, content)
    assert predict(churn, churn.rows[:3], "-o", "mine.csv", "--replace")[0] == 0


def test_predict_replaces_its_own_file_until_that_is_edited(churn, predict):
    (output := Path("out.csv")).touch()
    assert [predict(churn, churn.rows[:n], "-o", output)[0] for n in (3, 2)] == [0, 0]
    assert len(output.read_text().splitlines()) == 3
    output.write_text(edited := output.read_text() + "checked,,\n")
    status, _, err = predict(churn, churn.rows[:3], "-o", output)
    assert (status, "has changed since" in err, output.read_text()) == (2, True, edited)


def test_predict_never_replaces_its_input_or_loads_a_table_as_a_model(churn, predict, cli):
    assert predict(churn, churn.rows[:3], "-o", "new.csv", "--replace")[0] == 2
    assert "no exported model" in cli("predict", "new.csv", "new.csv")[2]


def test_export_leaves_a_users_pickle_that_holds_a_model(churn, export):
    joblib.dump({"model": churn.model, "notes": "mine"}, "m.joblib")
    assert export()[0] == 2
    assert joblib.load("m.joblib")["notes"] == "mine"
    assert not Path("m.md").exists()


@pytest.mark.slow
def test_export_replaces_its_own_files_until_the_page_is_edited(churn, export, predict):
    assert [export()[0], export()[0]] == [0, 0]
    assert predict(churn, churn.rows[:3], "-o", "m.joblib")[0] == 2
    Path("m.md").write_text("Signed off.")
    shutil.copy("m.joblib", "before")
    assert export("--model", "logistic")[0] == 2
    assert Path("m.md").read_text() == "Signed off."
    assert Path("m.joblib").read_bytes() == Path("before").read_bytes()
    assert export("--replace")[0] == 0


def test_export_says_again_what_was_left_out(export):
    assert "'id'" in export()[1]


def test_the_page_has_the_summary_the_columns_and_the_versions(homes):
    page = homes.file.with_suffix(".md").read_text(encoding="utf-8")
    summary, _, usage = page.partition("## Using the model")
    assert "price" in summary
    for words in ("| area | a number, in sqm |", "one of: Ely, Rye, Wem", "any of: garage, pool"):
        assert words in usage
    assert f"scikit-learn=={sklearn.__version__}" in usage
