"""The schema of a config, and its loading."""
