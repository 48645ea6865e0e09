"""One experiment's tables, figures and findings, each of which can be called alone.

Every function takes an `ExperimentView(results)`, or a narrower one from its `select`. Findings
are plain sentences, with no cross-references. `sections` puts them together as a report, and
`sections.exhibits` gives every table and figure by name.
"""

from ensembench.report.experiment.view import ExperimentView

__all__ = ["ExperimentView"]
