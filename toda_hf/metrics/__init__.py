"""Scores taggers and trackers. Each constant is the path of a metric, to give to `evaluate.load`.

Example:
    ```python
    import evaluate
    from toda_hf.metrics import DIALOGUE_ACT_F1

    scores = evaluate.load(DIALOGUE_ACT_F1).compute(predictions=[["affirm"]], references=[["affirm", "bye"]])
    print(scores["micro_f1"])
    ```
"""

from pathlib import Path

__all__ = ["DIALOGUE_ACT_F1", "DIALOGUE_STATE_ACCURACY"]

DIALOGUE_ACT_F1 = str(Path(__file__).with_name("dialogue_act_f1.py"))
"""Scores each turn's predicted labels against its true ones.

`compute` takes `predictions` and `references`, each with a list of names for every turn, and optionally the
`labels` to score. It returns `micro_f1`, `macro_f1` and `per_class`.
"""

DIALOGUE_STATE_ACCURACY = str(Path(__file__).with_name("dialogue_state_accuracy.py"))
"""Scores each user turn's predicted state against its true one.

`compute` takes `predictions` and `references`, each with a mapping of slots to values for every turn. It
returns `joint_goal_accuracy`, `slot_f1`, `slot_accuracy`, `per_domain` and `per_slot`.
"""
