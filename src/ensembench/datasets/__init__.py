"""The bundled datasets, OpenML's, the 2D generators, and a config's entries for them all."""
