"""Runs grids of experiments. A file lists the runs, or cells, and each is trained and scored once."""
