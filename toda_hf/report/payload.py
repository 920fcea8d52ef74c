"""The data that the page's scripts read: the transcripts, the marks, the labels and the queues to label."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from hashlib import sha256

from toda_hf.data.dialogue import ToolEvent, Turn
from toda_hf.data.labels import SIGNAL_DEFINITIONS, SYSTEM, USER, may_perform
from toda_hf.logs.formats.delimited import FORMULA
from toda_hf.report.answers import excerpt, need_of
from toda_hf.report.conversations import MAX_RISK, Conversation
from toda_hf.report.doubts import MAX_QUEUE, closest_contest, least_certain
from toda_hf.report.fields import value_of
from toda_hf.report.marks import NO_ACT, OUTCOMES, Mark, meaning_of, side_of
from toda_hf.report.markup import rich_text
from toda_hf.report.sample import MAX_TOOL_CHARACTERS, sample
from toda_hf.report.trouble import spell_signs
from toda_hf.tasks.acts.tagger import Tagger

Json = dict[str, object]

MAX_QUOTE_CHARACTERS = 90


def make_payload(
    ranked: Sequence[Conversation], marks: Sequence[Mark], fields: Sequence[str], tagger: Tagger
) -> Json:
    """Return the page's data. Marks and speakers are given once, and then referred to by their positions."""
    kept = sample(ranked)
    numbers = {mark: number for number, mark in enumerate(marks)}
    return {
        "total": len(ranked),
        "digest": _digest(ranked),
        "fields": fields,
        "marks": [_mark(mark) for mark in marks],
        "speakers": [_speaker(speaker, tagger) for speaker in tagger.speakers],
        "outcomes": [
            _choice(mark.name, "outcome", mark.meaning) | {"title": mark.title} for mark in OUTCOMES.values()
        ],
        "isReviewed": ranked[0].review is not None,
        "maxRisk": MAX_RISK,
        "isSingleLabel": tagger.threshold is None,
        "formula": re.sub(r"\\Z", "$", FORMULA.pattern),  # as JavaScript spells the end of a text
        "doubts": _queues(kept),
        "conversations": [
            _conversation(one, fields, numbers)
            | {
                "entries": _entries(one, length, tagger.speakers, numbers),
                "isCut": length < len(one.entry_marks),
            }
            for one, length in kept
        ],
    }


def _why(conversation: Conversation) -> str:
    """Return why a conversation ranks where it does: its signs or, if it has none, its deciding turn."""
    if (signs := spell_signs(conversation)) or not conversation.review:
        return ", ".join(signs)
    return f"“{excerpt(conversation.review.evidence_text, MAX_QUOTE_CHARACTERS)}”"


def _digest(conversations: Sequence[Conversation]) -> str:
    """Return the name under which a browser keeps this log's labels. It does not depend on the model."""
    texts = sorted((one.dialogue.id, [(own.at, own.turn.text) for own in one.turns]) for one in conversations)
    return sha256(ascii(texts).encode()).hexdigest()[:16]


def _mark(mark: Mark) -> Json:
    shown: Json = {"key": mark.key, "kind": mark.kind, "phrase": mark.phrase}
    if mark.kind in ("act", "signal", "sign") and mark.name != NO_ACT:
        shown |= {"label": mark.name, "title": mark.title, "meaning": mark.meaning, "isSign": mark.is_sign}
    return shown


def _choice(name: str, kind: str, meaning: str) -> Json:
    return {"name": name, "kind": kind, "meaning": meaning}


def _speaker(speaker: str, tagger: Tagger) -> Json:
    signals = [own for own in tagger.signals if own not in SIGNAL_DEFINITIONS or may_perform(speaker, own)]
    return {
        "name": speaker,
        "title": side_of(speaker).capitalize(),
        "side": "first" if speaker == (USER if USER in tagger.speakers else tagger.speakers[0]) else "second",
        "acts": [_choice(act, "act", meaning_of(act)) for act in tagger.speaker_labels.get(speaker, ())],
        "signals": [_choice(signal, "signal", meaning_of(signal)) for signal in signals],
    }


def _queues(kept: Sequence[tuple[Conversation, int]]) -> Json:
    turns = least_certain(
        ((number, tagged.at), tagged.turn, tagged.doubt)
        for number, (one, length) in enumerate(kept)
        for tagged in one.turns
        if tagged.doubt and tagged.at < length
    )
    margins = [closest_contest(one.review.outcome_scores).margin if one.review else 0 for one, _ in kept]
    return {
        "turns": [[*place, doubt.label, doubt.score] for place, doubt in turns],
        "outcomes": sorted(range(len(kept)), key=margins.__getitem__)[:MAX_QUEUE],
    }


def _conversation(conversation: Conversation, fields: Sequence[str], numbers: Mapping[Mark, int]) -> Json:
    shown: Json = {
        "id": conversation.dialogue.id,
        "need": need_of(conversation),
        "trouble": conversation.trouble,
        "why": _why(conversation),
        "turns": len(conversation.turns),
        "fields": [value_of(conversation, field) for field in fields],
        "marks": [numbers[mark] for mark in conversation.marks],
    }
    if started := conversation.started:
        shown["started"] = started.isoformat(" ")[: len("2000-01-01 00:00")]
    if review := conversation.review:
        shown |= {"outcome": review.outcome, "reason": review.reason, "evidence": review.evidence}
        shown["chances"] = [round(review.outcome_scores[outcome], 2) for outcome in OUTCOMES]
        if review.duration_seconds:
            shown |= {"lasted": review.duration_seconds, "firstReply": review.first_reply_seconds}
    return shown


def _entries(
    conversation: Conversation, length: int, speakers: list[str], numbers: Mapping[Mark, int]
) -> list[Json]:
    first_day = started.date() if (started := conversation.started) else None
    entries = []
    for at, entry in enumerate(conversation.dialogue.entries[:length]):
        shown = _tool_call(entry) if isinstance(entry, ToolEvent) else _turn(entry, speakers, first_day)
        shown["marks"] = [numbers[mark] for mark in conversation.entry_marks[at]]
        if changes := conversation.changes.get(at):
            shown["changes"] = changes
        entries.append(shown)
    return entries


def _turn(turn: Turn, speakers: list[str], first_day: date | None) -> Json:
    shown: Json = {"speaker": speakers.index(turn.speaker), "text": turn.text}
    if turn.speaker == SYSTEM and (rich := rich_text(turn.text)):  # a customer's asterisks are not Markdown
        shown["rich"] = rich
    if turn.time:
        shown["time"] = (
            f"{turn.time:%d %b, %H:%M}"
            if first_day not in (None, turn.time.date())
            else f"{turn.time:%H:%M:%S}"
        )
    if turn.labels is not None:
        shown["labels"] = turn.labels
    return shown


def _tool_call(call: ToolEvent) -> Json:
    def cut(text: str) -> str:
        return text if len(text) <= MAX_TOOL_CHARACTERS else text[:MAX_TOOL_CHARACTERS] + "…"

    result = call.result and cut(call.result)
    return {"tool": call.name, "arguments": cut(call.arguments), "result": result, "failed": call.failed}
