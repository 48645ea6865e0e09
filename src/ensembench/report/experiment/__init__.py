"""One experiment's tables, figures and findings, each of which can be called alone.

Every function takes an `Experiment(results)`. Findings are plain sentences, computed from the
results, with no cross-references.

| Module | Tables and figures | Sentences |
|---|---|---|
| `protocol` | `dataset_table`, `sources_table`, `grid_table` | `data_text`, `protocol_text` |
| `scores` | `score_tables`, `metrics_table`, `confusion_table` | `metrics_findings` |
| `across` | `rank_table`, `friedman_table`, `diagram`, `pairwise_table` | `findings` |
| `within` (one dataset) | `ranking_tables`, `spread_figure`, `pairwise_table` | `findings` |
| `combining` | `combining_table` | `findings` |
| `focus` | `focus_table` | `findings` |
| `sampling` | `treatment_tables`, `gain_table`, `threshold_table`, `heatmap` | `gain_findings` |
| `speed` | `time_table`, `time_figure` | `findings` |
| `problems` | `failure_table`, `notes_table` | `findings` |

The numbers behind them are `experiment.ranking`, `experiment.cells(metric)` (`.mean`, `.std`,
`.compare(pairs)`), `experiment.seconds()`, `combining.comparisons`, `sampling.gains` and
`sampling.against_threshold`. `report.gradient` compares the gradient methods across experiments.
"""

from ensembench.report.experiment.view import Experiment

__all__ = ["Experiment"]
