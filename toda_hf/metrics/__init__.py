"""Scores for taggers and trackers. `evaluate.load` takes either of these paths.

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
DIALOGUE_STATE_ACCURACY = str(Path(__file__).with_name("dialogue_state_accuracy.py"))
