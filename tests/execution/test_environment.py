import xgboost

from ensembench.execution import environment


def test_the_version_is_that_of_the_module_whatever_else_is_listed(tmp_path, monkeypatch):
    (listing := tmp_path / "xgboost_cpu-9.9.dist-info").mkdir()
    (listing / "METADATA").write_text("Metadata-Version: 2.1\nName: xgboost-cpu\nVersion: 9.9\n")
    monkeypatch.syspath_prepend(tmp_path)
    environment._version.cache_clear()
    assert environment.library_versions(["xgboost", "no_such_library"]) == {
        "no_such_library": "not installed",
        "xgboost": xgboost.__version__,
    }
