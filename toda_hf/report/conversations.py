"""Runs the models over a log, and keeps what the report needs of each conversation."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple, cast

from tqdm import tqdm

from toda_hf.data.dialogue import Dialogue, Row, State, Turn
from toda_hf.data.masking.masker import Masker
from toda_hf.logs.fields import start_of
from toda_hf.models.values import changes
from toda_hf.report.doubts import Doubt, doubt_of
from toda_hf.report.marks import Mark
from toda_hf.review import Reason, Review, Reviewer
from toda_hf.tasks.acts.tagger import Tagger

if TYPE_CHECKING:
    from toda_hf.tasks.states.tracker import Tracker

PIECE_DIALOGUES = 200  # only this many have all their scores in memory at once
MAX_RISK = 0.95  # beyond this a score says little, and signs tell conversations apart better


class TaggedTurn(NamedTuple):
    """A turn with what the tagger says of it. `at` is its position among the conversation's entries."""

    at: int
    turn: Turn
    acts: list[str]
    signals: list[str]
    doubt: Doubt | None


class Change(NamedTuple):
    """A slot's new value, which is None if it is cleared, and the tracker's confidence if it gives one."""

    slot: str
    value: str | None
    score: float | None


@dataclass(slots=True)
class Conversation:
    """A conversation with everything that the report has found in it.

    Attributes:
        dialogue: The conversation as the log has it.
        turns: Its turns, with their tags.
        review: Its outcome and reason, or None if the model cannot review.
        marks: The marks of the conversation as a whole.
        entry_marks: The marks of each of its entries.
        changes: By an entry's position, the tracked slots that it changes.
    """

    dialogue: Dialogue
    turns: list[TaggedTurn]
    review: Review | None
    entry_marks: list[list[Mark]]
    marks: list[Mark] = field(default_factory=list)
    changes: dict[int, list[Change]] = field(default_factory=dict)

    @property
    def started(self) -> datetime | None:
        """When it began, if the log has times."""
        return start_of(self.dialogue)

    @property
    def signs(self) -> list[Mark]:
        """The signs of trouble in its entries, each as often as it occurs."""
        return [mark for marks in self.entry_marks for mark in marks if mark.is_sign]

    @property
    def trouble(self) -> float:
        """What ranks it: the chance that it ended badly or, without a review, the number of its signs."""
        return min(round(self.review.trouble, 2), MAX_RISK) if self.review else len(self.signs)


def read_conversations(
    dialogues: Sequence[Dialogue], tagger: Tagger, reviewer: Reviewer | None, masker: Masker | None = None
) -> tuple[list[Conversation], list[Reason]]:
    """Tag the dialogues and, with a reviewer, review them. Return them with the reasons for contact.

    With a masker, a dialogue is tagged as it was said, and only its masked copy is kept.
    """
    conversations = list(_tagged(_with_known_labels(dialogues, tagger), tagger, reviewer, masker))
    reviews = [one.review for one in conversations if one.review]
    return conversations, reviewer.assign_reasons(reviews) if reviewer else []


def track_states(conversations: Sequence[Conversation], tracker: "Tracker") -> None:
    """Note which slots each turn changes. The page adds the changes up to the states."""
    tracked = tracker.annotate_with_bar([one.dialogue.without_answers() for one in conversations])
    for conversation, results in zip(conversations, tracked, strict=True):
        before: State = {}
        for tagged, result in zip(conversation.turns, results, strict=True):
            if (state := result["state"]) is not None:
                scores = cast(Row, result).get("state_scores") or {}
                conversation.changes[tagged.at] = [
                    Change(slot, value, scores.get(slot)) for slot, value in changes(before, state).items()
                ]
                before = state


def _tagged(
    dialogues: Sequence[Dialogue], tagger: Tagger, reviewer: Reviewer | None, masker: Masker | None
) -> Iterator[Conversation]:
    total = sum(len(dialogue.turns) for dialogue in dialogues)
    with tqdm(total=total, unit=" turns", delay=1, leave=False, disable=None) as bar:
        for start in range(0, len(dialogues), PIECE_DIALOGUES):
            piece = [dialogue for dialogue in dialogues[start : start + PIECE_DIALOGUES] if dialogue.turns]
            results = tagger.annotate_dialogues(
                [dialogue.without_answers() for dialogue in piece], bar.update
            )
            for as_said, tags in zip(piece, results, strict=True):
                dialogue = masker.mask_dialogue(as_said) if masker else as_said
                spoken = [(at, entry) for at, entry in enumerate(dialogue.entries) if isinstance(entry, Turn)]
                turns = [
                    TaggedTurn(
                        at, turn, tag["acts"] or [], tag.get("signals") or [], doubt_of(tag, tagger.threshold)
                    )
                    for (at, turn), tag in zip(spoken, tags, strict=True)
                ]
                review = reviewer.review_tagged(dialogue, tags, as_said) if reviewer else None
                yield Conversation(
                    _with_prediction(dialogue, review), turns, review, [[] for _ in dialogue.entries]
                )


def _with_prediction(dialogue: Dialogue, review: Review | None) -> Dialogue:
    """Put what a model of the user's own outcome expects first among the fields, so that it has a column."""
    if not (review and review.prediction):
        return dialogue
    value = review.prediction.value
    predicted = {
        f"predicted_{review.prediction.column}": value if isinstance(value, str) else round(value, 2)
    }
    return replace(dialogue, fields={**predicted, **dialogue.fields, **predicted})


def _with_known_labels(dialogues: Sequence[Dialogue], tagger: Tagger) -> Sequence[Dialogue]:
    """Drop the log's labels if the model knows none of them: intents are no test of a model of acts."""
    found = {label for dialogue in dialogues for turn in dialogue.turns for label in turn.labels or ()}
    if not found or not found.isdisjoint(tagger.labels):
        return dialogues
    warnings.warn(f"The model knows none of the labels, such as {min(found)!r}: no scores.", stacklevel=3)
    return [
        dialogue.with_turns(replace(turn, labels=None) for turn in dialogue.turns) for dialogue in dialogues
    ]
