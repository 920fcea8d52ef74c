"""Stands for `toda_hf.data.errors`, which takes the place of this file beside a saved model."""

from toda_hf.data.errors import TodaError

__all__ = ["TodaError"]
