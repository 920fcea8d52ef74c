"""Marks what conversations are made of: their acts, which follows which, and how they open and end."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from toda_hf.report.conversations import Conversation, TaggedTurn
from toda_hf.report.marks import NO_ACT, Mark, act_mark, side_of

MAX_STEPS = 18  # from one speaker to another: more bands cannot be told apart


class Step(NamedTuple):
    """One speaker's act, and an act in the next speaker's reply."""

    speaker: str
    act: str
    replier: str
    reply: str

    @property
    def mark(self) -> Mark:
        phrase = (
            f"{side_of(self.speaker).capitalize()}: {self.act}, then {side_of(self.replier)}: {self.reply}"
        )
        name = f"{self.act}:then:{self.replier}:{self.reply}"
        return Mark("step", name, f"{self.act}, then {self.reply}", phrase, speaker=self.speaker)


def mark_acts(conversation: Conversation, speakers: Collection[str]) -> None:
    """Mark the acts of the speakers that the model tags, and the first and last of their turns."""
    turns = [tagged for tagged in conversation.turns if tagged.turn.speaker in speakers]
    for tagged in turns:
        conversation.entry_marks[tagged.at] += (
            act_mark(tagged.turn.speaker, act) for act in tagged.acts or [NO_ACT]
        )
    for kind, tagged in zip(("opens", "ends"), turns[:1] + turns[-1:], strict=False):
        acts = " + ".join(tagged.acts) or NO_ACT
        title = f"{side_of(tagged.turn.speaker).capitalize()}: {acts}"
        mark = Mark(kind, f"{tagged.turn.speaker}:{acts}", title, f"{kind.capitalize()} with {title}")
        conversation.entry_marks[tagged.at].append(mark)


def mark_steps(conversations: Sequence[Conversation], speakers: Collection[str]) -> list[list[Step]]:
    """Mark the reply in each of the commonest steps, and return those steps for each pair of speakers."""
    counts: defaultdict[tuple[str, str], Counter[Step]] = defaultdict(Counter)
    for conversation in conversations:
        for _, step in _steps([tagged for tagged in conversation.turns if tagged.turn.speaker in speakers]):
            counts[step.speaker, step.replier][step] += 1
    flows = [
        [step for step, _ in counts[pair].most_common(MAX_STEPS)] for pair in sorted(counts, reverse=True)
    ]
    marks = {step: step.mark for steps in flows for step in steps}
    for conversation in conversations:
        for at, step in _steps([tagged for tagged in conversation.turns if tagged.turn.speaker in speakers]):
            if step in marks:
                conversation.entry_marks[at].append(marks[step])
    return flows


def _steps(turns: Sequence[TaggedTurn]) -> Iterator[tuple[int, Step]]:
    """Yield each step with the position of its reply. Several turns in a row of one speaker count as one."""
    runs = [
        (speaker, _first_places(list(run))) for speaker, run in groupby(turns, lambda own: own.turn.speaker)
    ]
    for (speaker, acts), (replier, replies) in pairwise(runs):
        for act in acts:
            for reply, at in replies.items():
                yield at, Step(speaker, act, replier, reply)


def _first_places(run: Sequence[TaggedTurn]) -> dict[str, int]:
    return {act: tagged.at for tagged in reversed(run) for act in tagged.acts} or {NO_ACT: run[0].at}
