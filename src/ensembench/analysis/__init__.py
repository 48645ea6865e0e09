"""Ranks and tests: pure functions on tables."""
