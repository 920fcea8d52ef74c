"""Stands for `toda_hf.data.schemas`, which takes the place of this file beside a saved model."""

from toda_hf.data.schemas import read_schema

__all__ = ["read_schema"]
