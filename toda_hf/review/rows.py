"""What a review says of one conversation, and the row that this becomes in a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from toda_hf.data.dialogue import Row
from toda_hf.logs.writing.annotated import SOURCE_COLUMN
from toda_hf.tasks.outcomes.model import Prediction

OWN_PREFIX = "log_"  # before a log's own field whose name is also one of the review's


@dataclass(slots=True, kw_only=True)
class Review:
    """The answers for one conversation.

    Attributes:
        id: The conversation's id in its log.
        fields: The log's own fields for it, such as a team or a rating.
        source: Its log's name, where several logs are reviewed together.
        turns: How many turns it has. Tool events are not turns.
        outcome: The likeliest of `resolved`, `handed-off`, `unresolved` and `abandoned`.
        outcome_scores: The probability of each of those.
        evidence: The turn that shows the outcome best, as a position in `Dialogue.entries`.
        evidence_text: What that turn says, cut short if it is long.
        trouble: The chance that it ended unresolved or abandoned.
        frustration: The chance that one of the customer's turns shows frustration.
        need: The customer's own words for what they came for, or "" if they never said.
        topic: A vector for what the need is about, by which conversations are sorted into reasons.
        reason: The name of its `Reason` for contact. It is None until `Reviewer.assign_reasons` sets it.
        signals: For each signal that the model knows, the number of turns that give it.
        tool_calls: How many tools the agent called.
        tool_errors: How many of those calls failed.
        loops: How often the agent repeated a message, or a tool call to the same effect.
        started: When it began. This and the seconds are None where the log has no times.
        duration_seconds: The time from the first entry to the last.
        first_reply_seconds: How long the customer waited for the first reply.
        median_reply_seconds: The median of the customer's waits for a reply.
        longest_reply_seconds: The longest of those waits.
        prediction: What a model of the user's own outcome expects, if the reviewer has one.
    """

    id: str
    fields: Mapping[str, object]
    source: str | None = None
    turns: int
    outcome: str
    outcome_scores: dict[str, float]
    evidence: int
    evidence_text: str
    trouble: float
    frustration: float
    need: str
    topic: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False, compare=False)
    reason: str | None = None
    signals: dict[str, int]
    tool_calls: int
    tool_errors: int
    loops: int
    started: datetime | None = None
    duration_seconds: float | None = None
    first_reply_seconds: float | None = None
    median_reply_seconds: float | None = None
    longest_reply_seconds: float | None = None
    prediction: Prediction | None = None

    def as_row(self) -> Row:
        """Return the row that `toda review` writes. A log's own `outcome` becomes `log_outcome`."""
        names: Row = {SOURCE_COLUMN: self.source} if self.source else {}
        names["dialogue_id"] = self.id
        answers = self._answers()
        own: Row = {}
        for column, value in self.fields.items():
            name = column
            while name in names or name in answers or (name != column and name in self.fields):
                name = OWN_PREFIX + name
            own[name] = value
        return names | own | answers

    def _answers(self) -> Row:
        predicted: Row = {}
        if self.prediction:
            predicted[f"predicted_{self.prediction.column}"] = self.prediction.value
            if self.prediction.scores:
                predicted[f"predicted_{self.prediction.column}_scores"] = self.prediction.scores
        return {
            "turns": self.turns,
            **predicted,
            "outcome": self.outcome,
            "outcome_scores": self.outcome_scores,
            "evidence": self.evidence,
            "evidence_text": self.evidence_text,
            "trouble": self.trouble,
            "frustration": self.frustration,
            "reason": self.reason,
            "need": self.need,
            **{f"{signal.replace('-', '_')}_turns": count for signal, count in self.signals.items()},
            "tool_calls": self.tool_calls,
            "tool_errors": self.tool_errors,
            "loops": self.loops,
            "started": self.started and self.started.isoformat(),
            "duration_seconds": self.duration_seconds,
            "first_reply_seconds": self.first_reply_seconds,
            "median_reply_seconds": self.median_reply_seconds,
            "longest_reply_seconds": self.longest_reply_seconds,
        }
