"""Stands for `toda_hf.data.messages`, which takes the place of this file beside a saved model."""

from toda_hf.data.messages import as_messages, read_messages

__all__ = ["as_messages", "read_messages"]
