"""Experiments as data: a file lists cells, and each is trained, scored and recorded once."""
