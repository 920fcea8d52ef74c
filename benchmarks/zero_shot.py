"""The baseline that a user would otherwise try: a zero-shot classifier, told what each label means."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from real_chats import LABELLED_ACTS
from transformers import pipeline

from toda_hf.data.dialogue import Row
from toda_hf.metrics.counts import score_labels
from toda_hf.models.precision import native_precision
from toda_hf.tasks.acts.examples import SPEAKER_SIGNALS

MODEL = "facebook/bart-large-mnli"
THRESHOLDS = [*np.arange(0.1, 0.95, 0.05).round(2), 0.95, 0.97, 0.99]
# Each ends the sentence "The speaker ...". They were written once, from docs/labels.md, and not tuned.
MEANINGS = {
    "ack": "says okay",
    "bye": "says goodbye",
    "inform": "gives information",
    "request": "asks for information",
    "thank_you": "says thank you",
    "user-hi": "says hello",
    "sys-hi": "says hello",
    "affirm": "says yes",
    "user-negate": "says no",
    "reqalts": "asks whether anything else is needed",
    "sys-expl-confirm": "asks for confirmation",
    "sys-offer": "makes an offer",
    "sys-notify-success": "says that it has been done",
    "sys-notify-failure": "says that it could not be done",
    "problem": "reports a problem",
    "frustration": "is frustrated",
    "wants-human": "asks to speak to a human",
    "still-broken": "says that it still does not work",
    "fixed": "says that it works now",
    "chasing": "asks how much longer it will take",
    "praise": "praises the help",
    "apology": "apologises",
    "hold": "asks the customer to wait",
    "instruction": "tells the customer what steps to take",
    "identity-check": "asks for a name, an email address or an order number",
    "handoff": "passes the matter to someone else",
    "follow-up": "promises to follow up later",
    "refusal": "refuses a request",
    "not-understood": "did not understand",
    "presence-check": "asks whether the customer is still there",
}
LAYERS: dict[str, Mapping[str, Sequence[str]]] = {"acts": LABELLED_ACTS, "signals": SPEAKER_SIGNALS}


def score_zero_shot(turns: Sequence[Row]) -> Row:
    """Return its size, its speed and each layer's micro F1, at the best threshold on these very turns."""
    dtype = "bfloat16" if native_precision(on_cpu=True) == "bf16" else "float32"
    classify: Any = pipeline("zero-shot-classification", MODEL, device="cpu", dtype=dtype)
    started, scores = time.perf_counter(), []
    for turn in turns:
        asked = [MEANINGS[name] for names in LAYERS.values() for name in names[turn["speaker"]]]
        found = classify(
            turn["text"],
            asked,
            hypothesis_template="The speaker {}.",
            multi_label=True,
            batch_size=len(asked),
        )
        scores.append(dict(zip(found["labels"], found["scores"], strict=True)))
    results: Row = {
        "turns_a_second": len(turns) / (time.perf_counter() - started),
        "megabytes": 4 * classify.model.num_parameters() / 1e6,
        "dtype": dtype,
    }

    def f1(layer: str, threshold: float) -> float:
        predicted = [
            [name for name in LAYERS[layer][turn["speaker"]] if own[MEANINGS[name]] >= threshold]
            for turn, own in zip(turns, scores, strict=True)
        ]
        return score_labels(predicted, [turn[layer] for turn in turns])["micro_f1"]

    for layer in LAYERS:
        results[layer], results[f"{layer}_threshold"] = max((f1(layer, own), own) for own in THRESHOLDS)
    return results
