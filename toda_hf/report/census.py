"""Counts the conversations that have some marks, and links each count to them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple
from urllib.parse import urlencode

from toda_hf.report.conversations import Conversation
from toda_hf.report.marks import Mark


class Figure(NamedTuple):
    """How many conversations have a mark.

    Attributes:
        mark: What is counted.
        conversations: How many have it.
        total: How many could have it.
        times: How many entries have it in the whole log, since a conversation can have it again and again.
        link: The address of the list of those conversations.
    """

    mark: Mark
    conversations: int
    total: int
    times: int
    link: str

    @property
    def share(self) -> float:
        return self.conversations / self.total if self.total else 0.0


def link_to(*values: tuple[str, str]) -> str:
    """Return the address of the list of conversations, with these filters or this conversation open."""
    return "#conversations?" + urlencode(values, safe=":", errors="replace")


class Census:
    """Knows which conversations have each mark, on themselves or on any of their entries."""

    def __init__(self, conversations: Sequence[Conversation]) -> None:
        self.total = len(conversations)
        self._holders: defaultdict[Mark, set[int]] = defaultdict(set)
        self._times: Counter[Mark] = Counter()
        for number, conversation in enumerate(conversations):
            marks = [*conversation.marks, *chain.from_iterable(conversation.entry_marks)]
            self._times.update(marks)
            for mark in set(marks):
                self._holders[mark].add(number)

    @property
    def marks(self) -> list[Mark]:
        """Every mark that occurs, with the most frequent first."""
        return [mark for mark, _ in self._times.most_common()]

    def figure(self, mark: Mark, among: Mark | None = None) -> Figure:
        """Count the conversations that have a mark, among all or among those that have another."""
        holders = self._holders.get(mark, set())
        if among is None:
            return Figure(mark, len(holders), self.total, self._times[mark], link_to(("with", mark.key)))
        others = self._holders.get(among, set())
        link = link_to(("with", among.key), ("with", mark.key))
        return Figure(mark, len(holders & others), len(others), self._times[mark], link)

    def figures(self, kind: str, speaker: str = "") -> list[Figure]:
        """Count each mark of a kind that occurs, with the most frequent first."""
        return [self.figure(mark) for mark in self.marks if (mark.kind, mark.speaker) == (kind, speaker)]
