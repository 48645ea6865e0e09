"""Type aliases."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
# Positions among the classes, or quantities.
Targets = NDArray[Any]
Params = dict[str, Any]
