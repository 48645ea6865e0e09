"""The bundled datasets, users' tables and the 2D generators."""
