"""Two-dimensional studies and sweeps: compute and save."""
