"""The kinds of rule, and the entries of a conversation that break each."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import accumulate
from math import inf
from typing import NamedTuple

from toda_hf.data.errors import TodaError
from toda_hf.data.names import plain
from toda_hf.logs.fields import field_number, field_text
from toda_hf.review.rules.events import Conversation, Event, name_of_side

ALWAYS, NEVER, BEFORE, AFTER, LIMIT = "always", "never", "before", "after", "limit"


class Fault(NamedTuple):
    """What is wrong, at the entry with this position, or None if it is of the whole conversation."""

    position: int | None
    problem: str


@dataclass(frozen=True, kw_only=True)
class Rule:
    """One rule of a user's file.

    Attributes:
        name: What the results call it.
        place: Where it stands, for an error.
        kind: `always`, `never`, `before`, `after` or `limit`.
        triggers: What `never` forbids, or what `before` and `after` look from. Any one of them counts.
        needs: What must occur. Any one of them is enough.
        within: In how many turns it must occur, or None for any number.
        column: The column of a review that `limit` holds between `at_least` and `at_most`.
        where: The values of own fields that a conversation must have for the rule to apply, in lower case.
        tolerate: The share of the conversations that it applies to which may break it.
    """

    name: str
    place: str
    kind: str
    triggers: tuple[Event, ...] = ()
    needs: tuple[Event, ...] = ()
    within: int | None = None
    column: str = ""
    at_least: float = -inf
    at_most: float = inf
    where: Mapping[str, frozenset[str]] = field(default_factory=dict)
    tolerate: Fraction = Fraction(0)

    @property
    def needs_review(self) -> bool:
        """Whether the tags of the turns are not enough to check it."""
        return self.kind == LIMIT or any(event.kind == "outcome" for event in self.triggers + self.needs)

    def bound(self, labels_by_speaker: Mapping[str, Sequence[str]]) -> "Rule":
        """Return this rule for a model with these labels, or raise a `TodaError` if it names another."""
        try:
            triggers = tuple(event.bound(labels_by_speaker) for event in self.triggers)
            needs = tuple(event.bound(labels_by_speaker) for event in self.needs)
        except TodaError as error:
            raise TodaError(f"{self.place}: {error}") from None
        # Else the agent's own "Yes, I can" would pass for the user's consent.
        if either := next((own.value for own in needs if own.kind == "label" and not own.speaker), None):
            raise TodaError(
                f"{self.place}: both speakers can give {either!r}. Write `user {either}`, `agent {either}`, "
                "or a list of both."
            )
        return replace(self, triggers=triggers, needs=needs)

    def faults(self, conversation: Conversation) -> list[Fault] | None:
        """Return what breaks the rule in a conversation, or None if the rule does not apply to it."""
        fields = conversation.dialogue.fields
        if any(field_text(_cell(fields, name)).casefold() not in own for name, own in self.where.items()):
            return None
        if self.kind == LIMIT:
            return self._beyond_limit(conversation)
        if self.kind == ALWAYS:
            return self._missing(conversation)
        found = {at: event for event in self.triggers for at in event.positions(conversation)}
        if self.kind == NEVER:
            return [Fault(at, str(found[at])) for at in sorted(found)]
        return list(self._unaccompanied(sorted(found), conversation)) if found else None

    def _beyond_limit(self, conversation: Conversation) -> list[Fault] | None:
        value = (
            field_number(_cell(conversation.review.as_row(), self.column)) if conversation.review else None
        )
        if value is None:
            return None
        if self.at_least <= value <= self.at_most:
            return []
        bound = f"over {self.at_most:g}" if value > self.at_most else f"under {self.at_least:g}"
        return [Fault(None, f"{self.column} is {value:g}, {bound}")]

    def _missing(self, conversation: Conversation) -> list[Fault]:
        met, counts = self._met(conversation), self._turns_before(conversation)
        if met and (self.within is None or counts[met[0]] < self.within):
            return []
        if review := all(event.kind == "outcome" for event in self.needs) and conversation.review:
            return [Fault(review.evidence, review.outcome)]
        # The last turn at which it could still have come.
        last = bisect_left(counts, min(self.within or inf, counts[-1])) - 1
        return [Fault(last if last >= 0 else None, self._lack("first"))]

    def _unaccompanied(self, triggers: list[int], conversation: Conversation) -> Iterator[Fault]:
        met, counts = self._met(conversation), self._turns_before(conversation)
        for at in triggers:
            earlier, later = bisect_left(met, at), bisect_right(met, at)
            if earlier < later and at in conversation.turns:  # one turn can both apologise and refuse
                continue
            if self.kind == BEFORE:
                between = counts[at] - counts[met[earlier - 1] + 1] if earlier else inf
            else:
                between = counts[met[later]] - counts[at + 1] if later < len(met) else inf
            if between >= (self.within or inf):
                yield Fault(at, self._lack("last" if self.kind == BEFORE else "next"))

    def _met(self, conversation: Conversation) -> list[int]:
        return sorted({at for event in self.needs for at in event.positions(conversation)})

    @property
    def _counted_speaker(self) -> str | None:
        """The speaker whose turns `within` counts, if only one can do what is needed."""
        speakers = {event.speaker for event in self.needs}
        return speakers.pop() if len(speakers) == 1 else None

    def _turns_before(self, conversation: Conversation) -> list[int]:
        """Return how many counted turns come before each entry, and then how many there are in all."""
        speaker, turns = self._counted_speaker, conversation.turns
        positions = range(len(conversation.dialogue.entries))
        return list(
            accumulate((at in turns and speaker in (None, turns[at].speaker) for at in positions), initial=0)
        )

    def _lack(self, which: str) -> str:
        wanted, speaker = " or ".join(map(str, self.needs)), self._counted_speaker
        if self.within is None:
            when = {BEFORE: " before it", AFTER: " after it"}.get(self.kind, "")
            return f"no {wanted}{f' from the {name_of_side(speaker)}' if speaker else ''}{when}"
        whose = f"the {name_of_side(speaker)}'s" if speaker else "the"
        return f"no {wanted} in {whose} {which} {'turn' if self.within == 1 else f'{self.within} turns'}"


def _cell(row: Mapping[str, object], name: str) -> object:
    return row[name] if name in row else next((row[key] for key in row if plain(key) == plain(name)), None)
