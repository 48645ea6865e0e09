"""The values and the plumbing that every layer shares."""
