"""The two papers' grids of experiments and their analyses."""
