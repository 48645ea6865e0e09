"""The entries under a config's ``studies:``."""

from typing import Any

Study = dict[str, Any]
