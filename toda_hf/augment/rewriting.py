"""What the methods that reword a user's turns share: a rewrite counts only if its labels stay true."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from toda_hf.augment.mentions import is_copyable, mentions, pairs_of
from toda_hf.augment.method import DialogueRows, Method, TurnRow
from toda_hf.data.dialogue import State
from toda_hf.data.labels import SYSTEM
from toda_hf.models.values import VARIANTS, changes, loose, words_of

NEGATION = re.compile(
    r"\b(?:no|nope|not|never|none|nothing|neither|nor|without|cannot|dont)\b|n ?['\u2019] ?t\b"
)
# A "no" that answers, and must not move into the sentence: "No, I need it" is not "I do not need it".
REFUSAL = re.compile(r"\b(?:no|nope)\b(?= ?(?:[,.!]|$|thank|i\b))")
# Words that carry an act by themselves.
ACT_CUES = (
    r"\?",
    r"\b(?:thank|thx)",
    r"bye\b",
    r"\b(?:hi|hello|hey)\b",
    r"\b(?:yes|yeah|yep|sure|ok|okay)\b",
)
# The word before a value that tells which slot it is for.
DIRECTION = re.compile(r"\b(from|to|into|after|before|by)(?: the)? $")
SMALL_WORDS = 3  # letters


class Rewriting(Method):
    """The base of the methods that reword the user's turns. A subclass only proposes rewrites."""

    def rewrites(self, texts: list[str], rng: random.Random) -> Iterator[list[str]]:
        """Yield, for each text, the rewrites that could stand in its place, the best first."""
        raise NotImplementedError

    def apply(self, dialogues: Sequence[DialogueRows], rng: random.Random) -> Iterator[DialogueRows | None]:
        texts = list(
            dict.fromkeys(turn["text"] for turns in dialogues for turn in turns if _is_reworded(turn))
        )
        candidates = dict(zip(texts, self.rewrites(texts, rng), strict=True))
        for turns in dialogues:
            values = {value for turn in turns for _, value in pairs_of(turn) if is_copyable(value)}
            state: State = {}
            new = []
            for turn in turns:
                own = candidates[turn["text"]] if _is_reworded(turn) else []
                new.append(turn | {"text": self._first_true(own, turn, state, values)})
                state = state if turn.get("state") is None else turn["state"]
            yield new if new != turns else None

    def _first_true(self, candidates: list[str], turn: TurnRow, before: State, values: set[str]) -> str:
        candidates = [text for text in candidates if _keys(text) and _keys(text) != _keys(turn["text"])]
        faults = [fault_of(text, turn, before, values) for text in candidates]
        if None in faults:
            return candidates[faults.index(None)]
        self.dropped.update(filter(None, faults[:1]))
        return turn["text"]


def fault_of(rewrite: str, turn: TurnRow, before: State, values: set[str]) -> str | None:
    """Return why the turn's labels would be false of the rewrite, or None if they stay true."""
    old, new = turn["text"].lower(), rewrite.lower()
    said, kept = _values_in(old, values), _values_in(new, values)
    if said.keys() != kept.keys() or _numbers(old) != _numbers(new):
        return "a value is lost or added"
    if any(said[key] and said[key] != kept[key] for key in said):
        return "a value changes its part"
    if any(len(sign.findall(old)) != len(sign.findall(new)) for sign in (NEGATION, REFUSAL)):
        return "a negation is lost or added"
    if turn.get("labels") and any(bool(re.search(cue, old)) != bool(re.search(cue, new)) for cue in ACT_CUES):
        return "the sign of an act is lost or added"
    # Of "any area will do" or "the same day", no one word is known to carry the value, so all must stay.
    settled = changes(before, before if turn.get("state") is None else turn["state"])
    is_implied = any(loose(value or "") not in said for value in settled.values())
    if is_implied and not {key for key in _keys(old) if len(key) > SMALL_WORDS or key == "any"} <= {
        *_keys(new)
    }:
        return "an implied value may be lost"
    return None


def _is_reworded(turn: TurnRow) -> bool:
    # No rule can tell whether a rewrite still shows frustration, or any other signal.
    has_signals = isinstance(turn.get("signals"), list) and bool(turn["signals"])
    return turn["speaker"] != SYSTEM and bool(turn["text"].strip()) and not has_signals


def _keys(text: str) -> list[str]:
    return [word.key for word in words_of(text) if word.key]


def _numbers(text: str) -> Counter[str]:
    keys = (key if key == "one" else VARIANTS.get(key, key) for key in _keys(text))
    return Counter(key for key in keys if key[:1].isdigit())


def _values_in(text: str, values: set[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for start, _, key in mentions(text, values):
        found.setdefault(key, set()).update(
            word.replace("into", "to") for word in DIRECTION.findall(text[:start])
        )
    return found
