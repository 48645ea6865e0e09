"""The models that a config can name, simplest first.

An entry holds all that is known of a model, so adding one means adding one entry.
"""

from ensembench.models.catalogue.boosters import BOOSTED
from ensembench.models.catalogue.ensembles import COMBINED, FOR_IMBALANCE
from ensembench.models.catalogue.single import SINGLE

CATALOGUE = SINGLE | COMBINED | BOOSTED | FOR_IMBALANCE
ENSEMBLES = frozenset(CATALOGUE) - frozenset(SINGLE)
