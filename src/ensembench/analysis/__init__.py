"""Ranks and tests: pure functions on tables. Only `score_files` reads a file."""
