"""Stands for `toda_hf.data.slots`, which takes the place of this file beside a saved model."""

from toda_hf.data.slots import Schema, Slot

__all__ = ["Schema", "Slot"]
