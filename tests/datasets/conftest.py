import pytest

from ensembench.datasets.sources import FileSource, read_source


@pytest.fixture
def read(tmp_path):
    """Reads this text or these bytes as a file whose target is `label`."""

    def read(content, file="table.csv", **options):
        (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_source(FileSource(path=file, **{"target": "label", **options}), tmp_path)

    return read


@pytest.fixture
def read_column(read):
    """Reads these cells as column `x`, beside alternating labels."""

    def read_column(cells, separator="\t", **options):
        rows = [f"{cell}{separator}{number % 2}\n" for number, cell in enumerate(cells)]
        return read(f"x{separator}label\n{''.join(rows)}", positive=1, **options).dataset

    return read_column
