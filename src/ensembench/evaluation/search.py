"""The old home of these names."""

from ensembench.evaluation.grid import SearchError as SearchError
from ensembench.evaluation.grid import best_position as best_position
