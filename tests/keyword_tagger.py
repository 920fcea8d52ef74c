"""A stand-in for a `Tagger` with signals and outcomes, whose answers a test can foresee from the words."""

from contextlib import nullcontext
from importlib import import_module

from toda_hf.data.labels import ACTS, OUTCOMES, SIGNALS, SPEAKERS, may_perform
from toda_hf.runtime.languages import LanguageCheck

# A module that was first imported while this stood in for `Tagger` would keep the stand-in for good.
for module in ("tasks.acts.task", "report.page", "serve.app"):
    import_module(f"toda_hf.{module}")

KEYWORDS = {
    "user-hi": ("hello",),
    "sys-hi": ("hello", "welcome"),
    "bye": ("bye",),
    "thank_you": ("thank",),
    "affirm": ("yes",),
    "request": ("?",),
    "inform": ("i need", "i want", "my "),
    "sys-notify-success": ("is done",),
    "problem": ("broken", "never came", "cannot"),
    "frustration": ("ridiculous",),
    "wants-human": ("real person",),
    "still-broken": ("still",),
    "fixed": ("works now",),
    "apology": ("sorry",),
    "hold": ("one moment",),
    "identity-check": ("your email",),
    "handoff": ("another team",),
    "refusal": ("not allowed",),
    "presence-check": ("are you there",),
}
# The latest of these labels in a conversation decides its outcome.
DECIDES = {
    "fixed": "resolved",
    "sys-notify-success": "resolved",
    "handoff": "handed-off",
    "still-broken": "unresolved",
    "refusal": "unresolved",
    "presence-check": "abandoned",
}


class KeywordTagger:
    speakers = list(SPEAKERS)  # noqa: RUF012
    reads = ()
    preparing = staticmethod(nullcontext)
    labels = list(ACTS)  # noqa: RUF012
    signals = list(SIGNALS)  # noqa: RUF012
    outcomes = list(OUTCOMES)  # noqa: RUF012
    speaker_labels = {own: [act for act in ACTS if may_perform(own, act)] for own in SPEAKERS}  # noqa: RUF012
    threshold = 0.5
    language_check = LanguageCheck(None, None, "tagger")

    def annotate_dialogues(self, dialogues, progress=None):
        return [list(self._tags(dialogue.turns)) for dialogue in dialogues]

    def _tags(self, turns):
        outcome_scores = dict(zip(OUTCOMES, (0.2, 0.2, 0.2, 0.4), strict=True))
        for turn in turns:
            found = [
                label
                for label, words in KEYWORDS.items()
                if may_perform(turn.speaker, label) and any(word in turn.text.lower() for word in words)
            ]
            for label in filter(DECIDES.__contains__, found):
                outcome_scores = dict.fromkeys(OUTCOMES, 0.05) | {DECIDES[label]: 0.85}
            yield {
                "acts": [act for act in ACTS if act in found],
                "scores": {act: 0.95 if act in found else 0.01 for act in ACTS},
                "signals": [signal for signal in SIGNALS if signal in found],
                "signal_scores": {signal: 0.95 if signal in found else 0.01 for signal in SIGNALS},
                "outcome_scores": outcome_scores,
            }
