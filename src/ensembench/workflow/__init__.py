"""The steps from a config or a table to results and a report, for Python and commands alike."""
