"""Scores for taggers and trackers. `evaluate.load` takes either of these paths."""

from pathlib import Path

__all__ = ["DIALOGUE_ACT_F1", "DIALOGUE_STATE_ACCURACY"]

DIALOGUE_ACT_F1 = str(Path(__file__).with_name("dialogue_act_f1.py"))
DIALOGUE_STATE_ACCURACY = str(Path(__file__).with_name("dialogue_state_accuracy.py"))
