"""What a rule can speak of, such as `affirm` or `tool cancel_*`, and where that occurs in a conversation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal

from toda_hf.data.dialogue import Dialogue, ToolEvent, Turn
from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.data.labels import OUTCOMES, SPEAKERS, USER
from toda_hf.data.names import plain, usual_role
from toda_hf.data.text import text_of
from toda_hf.data.words import folded
from toda_hf.models.decoding import Tag
from toda_hf.review.activity import looping_entries
from toda_hf.review.rows import Review

FORMS = "an act, a signal, an outcome, `tool NAME`, `tool-error`, `loop` or `agent says WORDS`"
QUOTES = "\"' \u201e\u00ab\u00bb\u300c\u300d\u300e\u300f"  # also German, French and Japanese ones


@dataclass
class Conversation:
    """A dialogue with a tag for each of its turns and, if a rule needs one, its review."""

    dialogue: Dialogue
    tags: Sequence[Tag]
    review: Review | None = None

    @cached_property
    def turns(self) -> dict[int, Turn]:
        """The turns, by their positions among the entries."""
        return {at: entry for at, entry in enumerate(self.dialogue.entries) if isinstance(entry, Turn)}

    @cached_property
    def calls(self) -> dict[int, ToolEvent]:
        """The tool calls, by their positions among the entries."""
        return {at: entry for at, entry in enumerate(self.dialogue.entries) if isinstance(entry, ToolEvent)}


@dataclass(frozen=True, slots=True)
class Event:
    """Something that occurs at an entry of a conversation.

    Attributes:
        kind: `label` is an act or a signal. An `outcome` occurs at the turn that shows it.
        value: The label, the outcome, the words, or the pattern of a tool's name.
        speaker: The only speaker whose turns count, or None for any.
    """

    kind: Literal["label", "says", "tool", "tool-error", "loop", "outcome"]
    value: str = ""
    speaker: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Event":
        """Return the event that a rule's words name. Whether the model has a label is checked by `bound`."""
        first, _, rest = " ".join(text.split()).partition(" ")
        if plain(text) == "toolerror" or plain(first) == "toolerror":
            return cls("tool-error", "*" if plain(text) == "toolerror" else rest)
        if first.casefold() == "tool":
            return cls("tool", rest or "*")
        if plain(text) == "loop":
            return cls("loop")
        if outcome := next((own for own in OUTCOMES if plain(own) == plain(text)), None):
            return cls("outcome", outcome)
        speaker = usual_role(first) if rest and usual_role(first) in SPEAKERS else None
        verb, _, words = (rest if speaker else f"{first} {rest}").partition(" ")
        if verb.casefold() != "says":
            return cls("label", f"{verb} {words}".strip(), speaker)
        if not (words := text_of(words, "the words").strip(QUOTES)):
            raise TodaError("`says` needs the words to look for, as in `agent says guarantee`.")
        return cls("says", words, speaker)

    def bound(self, labels_by_speaker: Mapping[str, Sequence[str]]) -> "Event":
        """Return this event with the model's spelling of its label, and the only speaker who gives it."""
        if self.kind != "label":
            return self
        known = {plain(label): label for labels in labels_by_speaker.values() for label in labels}
        if not (label := known.get(plain(self.value))):
            hint = did_you_mean(self.value, [*known.values(), *OUTCOMES, "tool-error", "loop"])
            raise TodaError(f"this model has no {self.value!r}.{hint or f' Name {FORMS}.'}")
        able = [own for own, labels in labels_by_speaker.items() if label in labels]
        if self.speaker and self.speaker not in able:
            raise TodaError(f"the {name_of_side(self.speaker)} never gets {label!r}. Leave out the speaker.")
        return Event("label", label, self.speaker or (able[0] if len(able) == 1 else None))

    def positions(self, conversation: Conversation) -> list[int]:
        """Return the positions of the entries at which this occurs."""
        if self.kind == "loop":
            return looping_entries(conversation.dialogue)
        if self.kind == "outcome":
            review = conversation.review
            return [review.evidence] if review and review.outcome == self.value else []
        if self.kind in ("tool", "tool-error"):
            calls = conversation.calls.items()
            return [
                at for at, call in calls if self.names(call.name) and (call.failed or self.kind == "tool")
            ]
        turns = zip(conversation.turns.items(), conversation.tags, strict=True)
        return [
            at for (at, turn), tag in turns if self.speaker in (None, turn.speaker) and self._is_in(turn, tag)
        ]

    def names(self, tool: str) -> bool:
        """Return whether this event's pattern matches a tool's name."""
        return fnmatchcase(tool.casefold(), self.value.casefold())

    def _is_in(self, turn: Turn, tag: Tag) -> bool:
        if self.kind == "says":
            return folded(self.value) in folded(turn.text)
        return self.value in (tag["acts"] or ()) or self.value in (tag.get("signals") or ())

    def __str__(self) -> str:
        if self.kind in ("tool", "tool-error"):
            return f"{self.kind} {self.value}".removesuffix(" *")
        return f"saying {self.value!r}" if self.kind == "says" else self.value or self.kind


def name_of_side(speaker: str) -> str:
    """Return what rules and their messages call a speaker."""
    return USER if speaker == USER else "agent"
