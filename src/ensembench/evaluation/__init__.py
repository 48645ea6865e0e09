"""Splits, search and metrics: one task, with no input or output."""
