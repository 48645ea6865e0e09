"""From stored results back to the experiment that made them."""

from ensembench.config.document import Origin
from ensembench.config.load import Experiment, experiment_from
from ensembench.experiment.against import fitted_config
from ensembench.results.stored import StoredResults


def reopen(
    results: StoredResults, model: str | None = None, dataset: str | None = None
) -> Experiment:
    """The experiment, or its part for one model or dataset. This runs the code of users' models."""
    manifest = results.manifest
    config = fitted_config(manifest, model)
    if model is not None:
        config |= {"focus": None, "studies": {}}
    if model in config["models"]:
        config |= {"models": {model: config["models"][model]}, "ensemble": None}
    if dataset is not None:
        sources = [source for source in config["datasets"] if source["name"] == dataset]
        models = {k: v for k, v in config["models"].items() if dataset not in v.get("skip", ())}
        config |= {"datasets": sources, "models": models, "focus": None, "studies": {}}
    base = results.folder / manifest.get("config_folder", ".")
    return experiment_from(config, base.resolve(), Origin(str(results.folder / "manifest.json")))
