"""scikit-learn's real fetcher, on a cache made here and with its network call replaced."""

import gzip
import hashlib
import json
from pathlib import Path
from urllib.error import URLError

import pytest

from ensembench.core.errors import InputError
from ensembench.datasets.sources import OpenMLSource, load_source

DECLARATIONS = """@relation toy
@attribute size numeric
@attribute code {1,2}
@attribute Class {bad,good}
@data
"""
DENSE = "0.1,1,good\n?,2,bad\n2.5,2,good\n"
SPARSE = "{0 0.1,2 good}\n{0 ?,1 2}\n{0 2.5,1 2,2 good}\n"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    def offline(*_, **__):
        raise URLError("no network")

    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
    monkeypatch.setattr("sklearn.datasets._openml.urlopen", offline)
    monkeypatch.setattr("sklearn.datasets._openml.time.sleep", lambda _: None)

    def fill(rows, **described):
        arff = (DECLARATIONS + rows).encode()
        description = {
            "id": "7", "name": "toy", "version": "1", "status": "active", "description": "",
            "format": "Sparse_ARFF" if "{" in rows else "ARFF", "licence": "CC0",
            "url": "https://openml.invalid/data/toy.arff",
            "md5_checksum": hashlib.md5(arff).hexdigest(), **described,
        }  # fmt: skip
        features = [
            {
                "index": str(index), "name": name, "data_type": "nominal" if index else "numeric",
                "is_target": str(index == 2).lower(), "is_ignore": "false",
                "is_row_identifier": "false", "number_of_missing_values": str(int(index == 0)),
            }
            for index, name in enumerate(["size", "code", "Class"])
        ]  # fmt: skip
        qualities = [{"name": "NumberOfInstances", "value": "3"}]
        answers = {
            "api/v1/json/data/7": {"data_set_description": description},
            "api/v1/json/data/features/7": {"data_features": {"feature": features}},
            "api/v1/json/data/qualities/7": {"data_qualities": {"quality": qualities}},
        }
        files = {path: json.dumps(answer).encode() for path, answer in answers.items()}
        for path, content in {**files, "data/toy.arff": arff}.items():
            file = tmp_path / "openml" / "openml.org" / f"{path}.gz"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(gzip.compress(content))

    return fill


def load(**options):
    return load_source(OpenMLSource(openml=7, **options), Path())


@pytest.mark.parametrize("rows", [DENSE, SPARSE])
def test_default_and_chosen_target(cache, rows):
    cache(rows)
    dataset = load()
    assert dataset.X.fillna({"size": -1}).to_numpy().tolist() == [[0.1, "1"], [-1, "2"], [2.5, "2"]]
    assert (dataset.y.tolist(), dataset.labels) == ([0, 1, 0], ("good", "bad"))
    assert dataset.credit == "OpenML dataset 7 (toy). Licence: CC0."
    other = load(target="CODE", positive=2, drop="size")
    assert (other.X["Class"].tolist(), other.y.tolist()) == (["good", "bad", "good"], [0, 1, 1])


def test_openmls_warnings_become_caveats(cache):
    cache(DENSE, status="deactivated")
    assert "inactive" in load().caveats[0]


@pytest.mark.usefixtures("cache")
def test_offline_with_no_cache():
    with pytest.raises(InputError, match=r"OpenML dataset 7 is not in .* cache.*no network"):
        load()
