"""`ensembench predict`: new rows are read as the training table was, and as Python reads them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ensembench import InputError


@pytest.fixture(scope="module")
def loans(deploy):
    generator, rows = np.random.default_rng(0), 200
    term, rate = generator.integers(3, 60, rows), generator.uniform(2, 25, rows).round(1)
    symptom = generator.choice(["None", "N/A", "Mild"], rows)
    approved = 2 * (symptom == "None") - term / 20 - rate / 8 + generator.normal(size=rows) > -2.5
    table = {
        "grade": generator.choice(["Good", "Average", "Poor"], rows),
        "term": [f"{each} months" for each in term],
        "rate": [f"{each}%" for each in rate],
        "symptom": symptom,
        "approved": np.where(approved, "+", "-"),
    }
    return deploy(pd.DataFrame(table), "approved", ["logistic"], source={"positive": "+"})


def test_the_command_gives_the_models_predictions_however_the_file_was_saved(churn, predict):
    rows, model = churn.rows, churn.model
    status, table, err = predict(churn, rows, "--keep", "id")
    assert (status, err, "id" in model.feature_names_in_) == (0, "", False)
    assert list(table.columns) == ["id", "prediction", "p_stayed", "p_churned"]
    assert table["id"].tolist() == rows["id"].tolist()
    assert table["prediction"].tolist() == model.predict(rows).tolist()
    assert table[["p_churned", "p_stayed"]].to_numpy() == pytest.approx(model.predict_proba(rows))
    saving = {"sep": ";", "decimal": ",", "encoding": "utf-16"}
    shuffled = rows[["noise", "spend", "id", "plan"]]
    assert predict(churn, shuffled, "--keep", "id", "--decimal", ",", **saving)[1].equals(table)


def test_a_quantity_comes_with_its_interval(homes, predict):
    rows, model = homes.rows[:20], homes.model
    for coverage, flags in {0.9: [], 0.5: ["--coverage", 0.5]}.items():
        status, table, err = predict(homes, rows, *flags)
        assert (status, err, list(table.columns)) == (0, "", ["prediction", "lower", "upper"])
        expected = np.column_stack([model.predict(rows), model.predict_interval(rows, coverage)])
        assert table.to_numpy() == pytest.approx(expected)


def test_a_coverage_that_cannot_be_had_is_refused_before_any_output(churn, homes, predict):
    assert predict(homes, homes.rows, "--coverage", 0.9999)[:2] == (2, None)
    assert predict(churn, churn.rows, "--coverage", 0.9)[:2] == (2, None)


def test_a_day_and_a_month_keep_the_order_of_the_training_table(homes):
    model, row = homes.model, homes.rows[:1]
    assert model.predict(row.assign(sold="01/02/2023")) == model.predict(
        row.assign(sold=pd.Timestamp("2023-02-01"))
    )


def test_a_thousands_point_is_one_in_a_single_row_too(deploy, predict):
    generator = np.random.default_rng(0)
    income, area = generator.integers(1100, 9900, 120), generator.uniform(20, 150, 120)
    table = {
        "income": [f"{each:,}".replace(",", ".") for each in income],
        "area": [f"{each:.1f}".replace(".", ",") for each in area],
        "buys": np.where(income + generator.normal(0, 900, 120) > 5000, "ja", "nein"),
    }
    german = deploy(pd.DataFrame(table), "buys", ["logistic"], separator="\t")
    rows = pd.DataFrame({"income": ["8.450", "2.115"], "area": ["80", "61,5"]})
    alone, together = (predict(german, rows[:n], sep="\t")[1]["p_ja"][0] for n in (1, 2))
    assert alone == pytest.approx(together)
    assert alone == pytest.approx(german.model.predict_proba(rows[:1])[0, 0])
    assert alone > 0.95


@pytest.mark.parametrize(
    ("change", "words"),
    [({"term": "3 years"}, ["'term'", "years", "months"]), ({"rate": "5"}, ["'rate'", "%"])],
)
def test_another_unit_is_refused_by_the_command_and_in_python(loans, predict, change, words):
    rows = loans.rows[:2].assign(**change)
    status, table, err = predict(loans, rows)
    with pytest.raises(InputError) as refusal:
        loans.model.predict(rows)
    assert (status, table) == (2, None)
    assert all(word in err and word in str(refusal.value) for word in [*words, "row"])


def test_a_last_row_that_reads_like_a_summary_is_predicted(loans, predict):
    rows = loans.rows[:3].assign(grade=["Good", "Poor", "Average"])
    assert len(predict(loans, rows)[1]) == 3


def test_levels_that_pandas_lost_are_refused_with_the_cure(loans, predict):
    labels = predict(loans, loans.rows)[1]["prediction"].tolist()
    with pytest.raises(InputError, match="keep_default_na"):
        loans.model.predict(pd.read_csv("new.csv"))
    assert loans.model.predict(pd.read_csv("new.csv", keep_default_na=False)).tolist() == labels


def test_ids_and_labels_join_to_the_input(loans, predict):
    ids = ["-Nx3fQ", "@anna", "007", "-7", "+44 (0)20 7946-0000", "'tis", "-1e+5", "-a_b-c"]
    status, table, err = predict(loans, loans.rows[: len(ids)].assign(id=ids), "--keep", "id")
    assert (status, err, table["id"].tolist()) == (0, "", ids)
    assert set(table["prediction"]) == {"+", "-"}


def test_a_kept_formula_stays_text_and_is_told_of(loans, predict):
    ids = ["=1+1", "=A1", "@SUM(A1)", "-2+3", "+cmd|' /C calc'!A0", " =1", "-SUM (1)", "+a\n(1)"]
    _, table, err = predict(loans, loans.rows[: len(ids)].assign(id=ids), "--keep", "id")
    assert [cell[0] + cell[1:].strip() for cell in table["id"]] == [f"'{i.strip()}" for i in ids]
    assert "would run 8 cells, such as '=1+1'" in err


def test_no_rows_in_gives_no_rows_out(churn, predict):
    status, table, _ = predict(churn, churn.rows[:0], "--reasons", 1)
    assert (status, table.shape) == (0, (0, 4))


def test_a_missing_column_is_named_and_nothing_is_written(churn, predict):
    status, table, err = predict(churn, churn.rows.drop(columns="spend"), "-o", "out.csv")
    assert (status, table, "'spend'" in err) == (2, None, True)
    assert [path.name for path in Path().iterdir()] == ["new.csv"]


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        (
            "churn",
            {"plan": lambda t: t["plan"].mask(t.index < 2, "gold")},
            "'plan' has unseen categories in 2 of 40 rows, such as 'gold'",
        ),
        ("churn", {"plan": lambda t: t["plan"].str[0]}, "Nearly all its values have changed"),
        ("churn", {"spend": lambda t: t["spend"] * 100}, "nearly all values of 'spend' have"),
        ("churn", {"spend": np.nan}, "'spend' is empty in 40 of 40 rows"),
        ("homes", {"sold": "13/05/2031"}, "40 of 40 lie far from 2022-01"),
        ("homes", {"notes": "ein Haus mit feuchten Wänden"}, "Is their language new?"),
        ("homes", {"extras": "pool;sauna"}, "unseen options in 40 of 40 rows, such as 'sauna'"),
    ],
)
def test_rows_unlike_the_training_rows_get_a_warning(request, predict, name, change, words):
    deployed = request.getfixturevalue(name)
    status, table, err = predict(deployed, deployed.rows[:40].assign(**change))
    assert (status, len(table), err.count("warning:")) == (0, 40, 1)
    assert words in err


def test_later_dates_and_new_texts_are_no_drift(homes, predict):
    rows = homes.rows[:40].assign(sold="13/05/2024", notes="a bright house, near the new station")
    assert predict(homes, rows)[::2] == (0, "")
