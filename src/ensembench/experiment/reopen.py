"""From stored results back to the experiment that made them."""

from ensembench.config.document import Origin
from ensembench.config.load import Experiment, experiment_from
from ensembench.results.stored import StoredResults


def reopen(results: StoredResults, model: str | None = None) -> Experiment:
    """This imports the code of any user's model that the manifest names, or of ``model`` alone."""
    manifest = results.manifest
    config = dict(manifest["config"])
    if model is not None:
        config |= {"focus": None, "studies": {}}
    if model in config["models"]:
        config |= {"models": {model: config["models"][model]}, "ensemble": None}
    base = results.folder / manifest.get("config_folder", ".")
    return experiment_from(config, base.resolve(), Origin(str(results.folder / "manifest.json")))
