"""Goes through logs once, and gives a verdict on each rule."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Protocol

from toda_hf.data.dialogue import Row, ToolEvent
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import may_perform
from toda_hf.logs.fields import find_field
from toda_hf.logs.log import Log, listing
from toda_hf.review.reviewer import ConversationTagger, Reviewer
from toda_hf.review.rules.events import Conversation
from toda_hf.review.rules.kinds import LIMIT, NEVER, Fault, Rule
from toda_hf.runtime.streaming import annotating

MAX_TEXT_CHARACTERS = 200


class LabellingTagger(ConversationTagger, Protocol):
    """What a check needs of a `Tagger`."""

    @property
    def speaker_labels(self) -> dict[str, list[str]]: ...


@dataclass(frozen=True, slots=True)
class Breach:
    """One place where a rule is broken.

    Attributes:
        rule: The rule's name.
        source: The log's name.
        dialogue_id: The conversation's id in it.
        turn_id: The entry's position, as `toda read` numbers it, or None for the whole conversation.
        speaker: `user`, `system` or `tool`.
        text: The start of the turn, or of the tool's name and arguments.
        problem: What was found, or was missing.
    """

    rule: str
    source: str
    dialogue_id: str
    turn_id: int | None
    speaker: str | None
    text: str | None
    problem: str

    def as_row(self) -> Row:
        """Return the row that `toda check` writes."""
        return asdict(self)


@dataclass
class Verdict:
    """How a rule fared: how many conversations it applied to, how many broke it, and where."""

    rule: Rule
    checked: int = 0
    broken: int = 0
    breaches: list[Breach] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        """Whether more conversations broke the rule than it tolerates."""
        return self.broken > self.rule.tolerate * self.checked

    @property
    def summary(self) -> str:
        """A phrase that says how many of the checked conversations broke the rule."""
        if not self.checked:
            return "applies to no conversation"
        counts = f"broken in {self.broken:,} of {self.checked:,} conversations"
        if not self.rule.tolerate:
            return counts
        return f"{counts} ({self.broken / self.checked:.1%}; {float(100 * self.rule.tolerate):g}% tolerated)"


def check_logs(
    logs: Sequence[Log], rules: Sequence[Rule], tagger: LabellingTagger, reviewer: Reviewer | None = None
) -> list[Verdict]:
    """Return a verdict on each rule, in order.

    Args:
        logs: The conversations to check.
        rules: What `read_rules` gave.
        tagger: Gives the acts and the signals.
        reviewer: Gives the outcomes and the columns of a review, if a rule needs them and the tagger's own
            reviews are not enough.
    """
    labels = {
        speaker: [*own, *(signal for signal in tagger.signals if may_perform(speaker, signal))]
        for speaker, own in tagger.speaker_labels.items()
    }
    verdicts = [Verdict(rule.bound(labels)) for rule in rules]
    if reviewer is None and any(rule.needs_review for rule in rules):
        reviewer = Reviewer(tagger)
    seen = _Seen()
    for source, conversation in _conversations(logs, tagger, reviewer):
        seen.add(conversation)
        for verdict in verdicts:
            if (faults := verdict.rule.faults(conversation)) is not None:
                verdict.checked += 1
                verdict.broken += bool(faults)
                verdict.breaches += (_breach(verdict.rule, source, conversation, own) for own in faults)
    if not seen.conversations:
        raise TodaError(f"{logs[0].name} has no conversation to check.")
    for verdict in verdicts:
        seen.check(verdict)
    return verdicts


def _conversations(
    logs: Sequence[Log], tagger: LabellingTagger, reviewer: Reviewer | None
) -> Iterator[tuple[str, Conversation]]:
    with annotating(logs, tagger) as pieces:
        for piece in pieces:
            for number, dialogue, tags in piece:
                review = reviewer.review_tagged(dialogue, tags) if reviewer and tags else None
                yield logs[number].name, Conversation(dialogue, tags, review)


def _breach(rule: Rule, source: str, conversation: Conversation, fault: Fault) -> Breach:
    speaker = text = None
    if fault.position is not None:
        entry = conversation.dialogue.entries[fault.position]
        speaker, text = (
            ("tool", f"{entry.name} {entry.arguments}")
            if isinstance(entry, ToolEvent)
            else (entry.speaker, entry.text)
        )
        text = text[:MAX_TEXT_CHARACTERS].strip() + "…" * (len(text) > MAX_TEXT_CHARACTERS)
    return Breach(rule.name, source, conversation.dialogue.id, fault.position, speaker, text, fault.problem)


@dataclass
class _Seen:
    """The names that the logs held, by which a misspelt rule is told from one that was kept."""

    conversations: int = 0
    tools: set[str] = field(default_factory=set)
    fields: Row = field(default_factory=dict)
    columns: Row = field(default_factory=dict)

    def add(self, conversation: Conversation) -> None:
        self.conversations += 1
        self.tools.update(call.name for call in conversation.calls.values())
        self.fields |= conversation.dialogue.fields
        self.columns |= conversation.review.as_row() if conversation.review else {}

    def check(self, verdict: Verdict) -> None:
        """Raise a `TodaError` if the rule names a column that no log has, and warn if it checked nothing."""
        rule = verdict.rule
        try:
            for name in rule.where:
                find_field([self.fields], name)
            if rule.kind == LIMIT:
                find_field([self.columns], rule.column)
        except TodaError as error:
            raise TodaError(f"{rule.place}: {error}") from None
        of_tools = any(event.kind in ("tool", "tool-error") for event in rule.triggers)
        if of_tools and not self.tools:
            why = "the log has no tool calls"
        elif verdict.checked:
            return
        elif rule.kind == LIMIT and not rule.where:
            why = f"no conversation has a number under {rule.column!r}"
        elif of_tools and rule.kind != NEVER and not rule.where:
            why = f"the tools that were called are {listing(sorted(self.tools))}"
        else:
            why = "it applies to no conversation"
        warnings.warn(f"The rule {rule.name!r} checked nothing: {why}.", stacklevel=3)
