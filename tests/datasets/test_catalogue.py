import gzip
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_breast_cancer, load_digits, load_wine

from ensembench.cli.datasets import command
from ensembench.core.errors import InputError
from ensembench.core.resources import bundled
from ensembench.datasets import catalogue as module
from ensembench.datasets.catalogue import catalogue, load_dataset
from ensembench.tables.checks.columns import code_columns
from ensembench.tables.checks.giveaways import find_giveaways

# Rows, features and positives, as the sources give them.
BALANCED = {
    "australian": (690, 14, 307), "autompg": (392, 7, 147), "balance": (625, 4, 288),
    "bupa": (345, 6, 145), "german": (1000, 24, 300), "glass": (214, 9, 70),
    "heart": (270, 13, 120), "housevotes": (232, 16, 108), "iono": (351, 34, 126),
    "mammographic": (830, 5, 403), "newthyroid": (215, 5, 65), "pima": (768, 8, 268),
    "saheart": (462, 9, 160), "sonar": (208, 60, 97), "spambase": (4597, 57, 1812),
    "splice": (3175, 60, 1527), "tic-tac-toe": (958, 9, 332), "wdbc": (569, 30, 212),
    "wine": (178, 13, 59), "wisconsin": (683, 9, 239), "kr-vs-kp": (3196, 36, 1527),
    "magic": (19020, 10, 6688),
}  # fmt: skip
IMBALANCED = {
    "abalone8": (4177, 8, 568), "abalone17": (4177, 8, 58), "abalone20": (4177, 8, 26),
    "car-good": (1728, 6, 69), "ecoli3": (336, 7, 35), "flare-F": (1066, 11, 43),
    "haberman": (306, 3, 81), "hayes": (132, 4, 30), "hypothyroid": (3163, 25, 151),
    "libras": (360, 90, 24), "pageblocks": (5472, 10, 559), "pc1": (1109, 21, 77),
    "satimage": (6435, 36, 626), "segmentation": (2310, 19, 330), "spectfheart": (267, 44, 55),
    "vehicle": (846, 18, 199), "vowel0": (988, 10, 90), "wine4": (1599, 11, 53),
    "yeast3": (1484, 8, 163), "yeast6": (1484, 8, 35), "adult": (32561, 14, 7841),
    "bankmarketing": (45211, 16, 5289), "blood": (748, 4, 178), "churn": (5000, 19, 707),
    "coil2000": (9822, 85, 586), "credit_default": (30000, 23, 6636), "kc1": (2109, 21, 326),
    "phoneme": (5404, 5, 1586),
}  # fmt: skip
# Rows, features, classes and the rows of the smallest.
MULTICLASS = {
    "car4": (1728, 6, 4, 65), "contraceptive": (1473, 9, 3, 333), "dermatology": (358, 34, 6, 20),
    "hpc": (4331, 7, 4, 259), "optdigits": (5620, 64, 10, 554), "penbased": (10992, 16, 10, 1055),
    "segment7": (2310, 19, 7, 330), "soybean": (683, 35, 19, 8), "splice3": (3190, 60, 3, 767),
    "vehicle4": (846, 18, 4, 199), "white_wine": (4898, 11, 7, 5), "yeast10": (1484, 8, 10, 5),
}  # fmt: skip
# Rows, features, and the least and greatest target.
REGRESSION = {
    "abalone": (4177, 8, 1, 29), "ames": (2930, 73, 12789, 755000),
    "baseball": (337, 16, 109, 6100), "ccpp": (9568, 4, 420.26, 495.76),
    "communities": (1994, 122, 0, 1),
    "compactiv": (8192, 21, 0, 99), "computers": (6259, 9, 949, 5399),
    "cps1988": (28155, 6, 50.05, 18777.2), "cpu_performance": (209, 7, 6, 1150),
    "ele_1": (495, 2, 80, 7675), "electrical_grid_stability": (10000, 12, -0.08076, 0.1094),
    "forestfires": (517, 12, 0, 1090.84), "puma32h": (8192, 32, -0.086661, 0.089805),
    "qsar_aquatic_toxicity": (546, 8, 0.122, 10.047), "real_estate_valuation": (414, 6, 7.6, 117.5),
    "saratoga_houses": (1728, 15, 5000, 775000), "servo": (167, 4, 0.13125, 7.1001),
    "skillcraft1": (3338, 18, 1, 7), "wizmir": (1461, 9, 29.4, 89.9),
    "yacht_hydrodynamics": (308, 6, 0.01, 62.42),
}  # fmt: skip


def test_the_groups():
    assert {name: entry.group for name, entry in catalogue().items()} == {
        **dict.fromkeys(BALANCED, "balanced"),
        **dict.fromkeys(IMBALANCED, "imbalanced"),
        **dict.fromkeys(MULTICLASS, "multiclass"),
        **dict.fromkeys(REGRESSION, "regression"),
    }


@pytest.mark.parametrize(("name", "size"), {**BALANCED, **IMBALANCED}.items())
def test_size_types_and_credit(name, size):
    dataset, entry = load_dataset(name), catalogue()[name]
    assert (*dataset.X.shape, dataset.y.sum()) == size
    assert (entry.rows, entry.features, entry.positives) == size
    assert set(dataset.y) == {0, 1}
    assert list(dataset.X.select_dtypes(exclude="float64")) == list(entry.categorical)
    assert dataset.X.isna().any(axis=None) == (name in ("hypothyroid", "adult"))
    assert entry.origin in dataset.credit


@pytest.mark.parametrize(("name", "size"), MULTICLASS.items())
def test_multiclass_sizes(name, size):
    dataset = load_dataset(name)
    assert (*dataset.X.shape, len(dataset.labels), np.bincount(dataset.y).min()) == size
    assert dataset.y.max() == len(dataset.labels) - 1


@pytest.mark.parametrize(("name", "facts"), REGRESSION.items())
def test_a_quantity_that_no_column_restates(name, facts):
    dataset = load_dataset(name)
    assert (*dataset.X.shape, dataset.y.min(), dataset.y.max()) == pytest.approx(facts, rel=1e-4)
    assert (dataset.y.dtype, dataset.labels) == (np.float64, ())
    assert dataset.X.isna().any(axis=None) == (name == "communities")
    columns = code_columns(dataset.X, {})
    assert find_giveaways(dataset, columns, np.arange(len(dataset.y))) == {}


def test_the_abalone_tasks_are_one_family():
    rings, eight = load_dataset("abalone"), load_dataset("abalone8")
    assert rings.X.equals(eight.X)
    np.testing.assert_array_equal(rings.y == 8, eight.y)
    assert catalogue()["abalone"].family == catalogue()["abalone8"].family
    assert eight.caveats == (
        "The tasks abalone17, abalone20 and abalone8 share their rows, "
        "so they are not independent.",
    )


def test_codes_of_categories_stay_text():
    soybean = load_dataset("soybean").X
    assert {type(cell) for cell in soybean.dropna().to_numpy().ravel()} == {str}
    assert soybean.isna().any(axis="columns").sum() == 121
    assert set(load_dataset("credit_default").X["MARRIAGE"]) == set("0123")


@pytest.mark.parametrize(
    ("two", "many", "label"),
    [
        ("car-good", "car4", "good"),
        ("segmentation", "segment7", "window"),
        ("vehicle", "vehicle4", "van"),
        ("yeast6", "yeast10", "EXC"),
    ],
)
def test_a_family_shares_its_rows(two, many, label):
    def rows(X, y):
        return sorted(zip(map(tuple, X.to_numpy()), map(bool, y), strict=True))

    binary, whole = load_dataset(two), load_dataset(many)
    assert rows(binary.X, binary.y) == rows(whole.X, whole.y == whole.labels.index(label))
    assert catalogue()[two].family == catalogue()[many].family


def test_tasks_that_share_no_rows_are_families_of_their_own():
    assert len({entry.family for entry in catalogue().values()}) == 73
    assert catalogue()["sonar"].family == "sonar"


def test_terms_reach_the_credit():
    assert "Licence: CC BY 4.0." in load_dataset("german").credit
    assert "Licence: see the source." in load_dataset("sonar").credit
    assert "Turing Institute" in load_dataset("vehicle4").credit.partition("Acknowledgement: ")[2]
    assert "PROMISE" in load_dataset("pc1").credit.partition("Acknowledgement: ")[2]


def test_against_scikit_learns_copies():
    X, y = load_wine(return_X_y=True)
    np.testing.assert_array_equal(load_dataset("wine").X, X)
    np.testing.assert_array_equal(load_dataset("wine").y, y == 0)
    X, y = load_breast_cancer(return_X_y=True)
    np.testing.assert_allclose(load_dataset("wdbc").X, X, atol=0.00051)
    np.testing.assert_array_equal(load_dataset("wdbc").y, y == 0)
    X, y = load_digits(return_X_y=True)
    digits = load_dataset("optdigits")
    ours = set(map(tuple, np.column_stack([digits.X, digits.y])))
    assert set(map(tuple, np.column_stack([X, y]))) <= ours


def test_what_keel_damaged_is_restored():
    oldpeak = load_dataset("heart").X["oldpeak"]
    assert (oldpeak[0], oldpeak.max()) == (2.4, 6.2)
    blocks = load_dataset("pageblocks").X
    np.testing.assert_allclose(blocks["Eccen"], blocks["Lenght"] / blocks["Height"], atol=0.01)
    assert (blocks["Blackand"] <= blocks["Area"]).all()


def test_caveats():
    assert "760 rows repeat" in " ".join(load_dataset("flare-F").caveats)
    assert "Column V2 is constant." in load_dataset("iono").caveats
    assert "not independent" in " ".join(load_dataset("yeast6").caveats)


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'sonar'"):
        load_dataset("sonnar")


def test_a_changed_table_is_refused(tmp_path, monkeypatch):
    catalogue()
    path = tmp_path / "tables" / "wine.csv.gz"
    path.parent.mkdir()
    shutil.copy(bundled("data") / "tables" / path.name, path)
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).replace(b"14.23", b"14.24")))
    monkeypatch.setattr(module, "bundled", lambda _: tmp_path)
    with pytest.raises(InputError, match="checksum"):
        load_dataset("wine")


def test_the_command_lists_every_dataset():
    lines = {
        line.split()[0]: line for line in CliRunner().invoke(command).output.split("\n") if line
    }
    assert set(catalogue()) <= set(lines)
    assert lines["glass"].split()[1:6] == ["balanced", "214", "9", "70", "32.71%"]
    assert lines["abalone"].split()[1:5] == ["regression", "4,177", "8", "rings"]
