import os
import shutil

import pytest


@pytest.fixture(scope="session")
def program():
    """Finds a program on PATH. Without it the test is skipped, or fails in CI."""

    def find(*names):
        if found := next(filter(None, map(shutil.which, names)), None):
            return found
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        return stop(f"This test needs {names[0]} on PATH.")

    return find
