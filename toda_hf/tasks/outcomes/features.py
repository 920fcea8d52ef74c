"""Describes a conversation by named numbers: its size, its tags, its tool calls and its words.

A name is `block: detail`. Saved models hold these names, so a change here needs a new `FORMAT_VERSION`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log1p, sqrt

import regex

from toda_hf.data.dialogue import Dialogue, ToolEvent
from toda_hf.data.labels import SPEAKERS, SYSTEM, USER
from toda_hf.data.words import terms_of
from toda_hf.models.decoding import Tag

Features = dict[str, float]

TURNS, TOOL_CALLS = "size: turns", "size: tool calls"
SIDES = {USER: "user", SYSTEM: "agent"}
# A word, or a pair of Thai letters, which may start at a vowel sign.
WORD = regex.compile(r"\p{L}[\p{L}\p{M}]{1,19}|\p{M}[\p{L}\p{M}]")


def features_of(dialogue: Dialogue, tags: Sequence[Tag]) -> Features:
    """Return the features of a conversation. Its fields are never among them, as they may hold the answer."""
    calls = [entry for entry in dialogue.entries if isinstance(entry, ToolEvent)]
    counts = {**_sizes(dialogue, calls), **_tool_counts(calls)}
    features = {name: log1p(count) for name, count in counts.items()}
    features.update(_tag_scores(dialogue, tags))
    for speaker in SPEAKERS:
        said = " ".join(turn.text for turn in dialogue.turns if turn.speaker == speaker)
        words = sorted(filter(WORD.fullmatch, set(terms_of(said))))
        features.update((f"words: {SIDES[speaker]} says {word}", 1 / sqrt(len(words))) for word in words)
    return features


def block_of(feature: str) -> str:
    """Return the kind of a feature: `size`, `tools`, `tags`, `outcome` or `words`."""
    return feature.partition(":")[0]


def _sizes(dialogue: Dialogue, calls: Sequence[ToolEvent]) -> Counter[str]:
    sizes = Counter({TURNS: len(dialogue.turns), TOOL_CALLS: len(calls)})
    sizes["size: failed calls"] = sum(call.failed for call in calls)
    sizes["size: repeated calls"] = len(calls) - len({(call.name, call.arguments) for call in calls})
    sizes["size: different tools"] = len({call.name for call in calls})
    sizes["size: characters of arguments"] = sum(len(call.arguments) for call in calls)
    for turn in dialogue.turns:
        sizes[f"size: characters of the {SIDES[turn.speaker]}"] += len(turn.text)
    return sizes


def _tool_counts(calls: Sequence[ToolEvent]) -> Counter[str]:
    counts = Counter(f"tools: calls {call.name}" for call in calls)
    counts.update(f"tools: {call.name} fails" for call in calls if call.failed)
    counts.update(f"tools: ends with {call.name}" for call in calls[-1:])
    return counts


def _tag_scores(dialogue: Dialogue, tags: Sequence[Tag]) -> Iterator[tuple[str, float]]:
    for speaker, side in SIDES.items():
        own = [
            (tag["scores"] or {}) | (tag.get("signal_scores") or {})
            for turn, tag in zip(dialogue.turns, tags, strict=True)
            if turn.speaker == speaker
        ]
        for label, last in own[-1].items() if own else ():
            yield f"tags: {side}'s {label}", log1p(sum(scores[label] for scores in own))
            yield f"tags: {side}'s {label} at the end", last
    for outcome, score in (tags[-1].get("outcome_scores") or {}).items():
        yield f"outcome: {outcome}", score
