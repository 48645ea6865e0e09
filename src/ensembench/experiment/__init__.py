"""From a config to its tasks, their outcomes and their verification."""
