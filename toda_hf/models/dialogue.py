"""Stands for `toda_hf.data.dialogue`, which takes the place of this file beside a saved model."""

from toda_hf.data.dialogue import Dialogue, Row, State, Turn

__all__ = ["Dialogue", "Row", "State", "Turn"]
