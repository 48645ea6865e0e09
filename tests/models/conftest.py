import sys

import pytest

from ensembench.models.user_imports import importer


@pytest.fixture(autouse=True)
def own_imports(monkeypatch):
    importer.switch(None)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    importer.switch(None)
