"""A package for each thing that toda can learn."""
