"""Stands for `toda_hf.data.results`, which takes the place of this file beside a saved model."""

from toda_hf.data.results import Result, named, results_by_row

__all__ = ["Result", "named", "results_by_row"]
