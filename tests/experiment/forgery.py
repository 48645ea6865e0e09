"""Changing stored results as if another machine had written them."""

import json

import pandas as pd
from commands import scores_file

from ensembench.results.tables import checksum


def edit(folder, change):
    table = pd.read_csv(scores_file(folder), dtype=str, keep_default_na=False)
    change(table).to_csv(scores_file(folder), index=False)
    path = scores_file(folder).with_name("manifest.json")
    manifest = json.loads(path.read_text())
    manifest["checksums"]["scores.csv"] = checksum("scores.csv", scores_file(folder).read_bytes())
    path.write_text(json.dumps(manifest))


def pretend_another_cpu(folder):
    path = scores_file(folder).with_name("manifest.json")
    manifest = json.loads(path.read_text())
    manifest["environment"]["cpu"] = "an abacus"
    path.write_text(json.dumps(manifest))
