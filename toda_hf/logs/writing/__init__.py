"""Writes rows, with or without annotations, as the files that users open."""
