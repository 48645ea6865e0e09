"""Plan, execute, export and verify an experiment."""
