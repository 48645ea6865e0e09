"""scikit-learn's real fetcher, on a cache made here and with its network call replaced."""

import gzip
import hashlib
import io
import json
import shutil
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlparse

import pytest

from ensembench.core.errors import InputError
from ensembench.datasets.sources import OpenMLSource, load_source

DECLARATIONS = """@relation toy
@attribute size numeric
@attribute code {1,2}
@attribute Class {bad,good}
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

    def fill(rows, extra=None, ignored=(), **described):
        extra = extra or {}
        more = "".join(f"@attribute {name} {kind}\n" for name, kind in extra.items())
        arff = f"{DECLARATIONS}{more}@data\n{rows}".encode()
        description = {
            "id": "7", "name": "toy", "version": "1", "status": "active", "description": "",
            "format": "Sparse_ARFF" if "{" in rows else "ARFF", "licence": "CC0",
            "url": "https://openml.invalid/data/toy.arff",
            "md5_checksum": hashlib.md5(arff).hexdigest(), **described,
        }  # fmt: skip
        features = [
            {
                "index": str(index), "name": name, "data_type": "nominal" if index else "numeric",
                "is_target": str(index == 2).lower(), "is_ignore": str(name in ignored).lower(),
                "is_row_identifier": "false", "number_of_missing_values": str(rows.count("?")),
            }
            for index, name in enumerate(["size", "code", "Class", *extra])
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


DATED = "0.1,1,good,'02 01 2024',007\n1,2,?,'01 01 2024',008\n2.5,2,bad,'01 02 2024',009\n"
EXTRA = {"seen": "date 'dd MM yyyy'", "ticket": "string"}


def test_dates_ignored_columns_and_a_missing_label(cache, tmp_path):
    cache(DATED, EXTRA, ignored=["ticket"])
    dataset = load(positive="bad")
    assert (list(dataset.X), dataset.y.tolist()) == (["size", "code"], [0, 1])
    label, date, ignored = dataset.caveats
    assert "1 row with no label in column 'Class': row 2" in label
    assert "--time seen" in date
    assert "Left out 'ticket'" in ignored
    assert load(time="seen").times.tolist() == [0, 1]
    assert load(groups="ticket").groups.tolist() == [0, 1]
    assert list(tmp_path.rglob("toy.arff.gz"))


@pytest.mark.parametrize(("rows", "extra"), [(DENSE, {}), (SPARSE, {}), (DATED, EXTRA)])
def test_a_download_fills_the_cache(cache, tmp_path, monkeypatch, rows, extra):
    cache(rows, extra)
    expected = load()
    served = shutil.move(tmp_path / "openml" / "openml.org", tmp_path / "served")

    def serve(request):
        answer = io.BytesIO((served / f"{urlparse(request.full_url).path[1:]}.gz").read_bytes())
        answer.info = lambda: {"Content-Encoding": "gzip"}
        return answer

    monkeypatch.setattr("sklearn.datasets._openml.urlopen", serve)
    assert load().X.equals(expected.X)
    [arff] = (tmp_path / "openml").rglob("toy.arff.gz")
    arff.write_bytes(gzip.compress(gzip.decompress(arff.read_bytes()).replace(b"2.5", b"9.5")))
    assert load().X.equals(expected.X)


def test_openmls_warnings_become_caveats(cache):
    cache(DENSE, status="deactivated")
    assert "inactive" in load().caveats[0]


@pytest.mark.usefixtures("cache")
def test_offline_with_no_cache():
    with pytest.raises(InputError, match=r"OpenML dataset 7 is not in .* cache.*no network"):
        load()
