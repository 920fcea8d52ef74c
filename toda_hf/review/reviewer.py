"""`Reviewer` and `review`: from conversations to a review of each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, Protocol, Unpack

from toda_hf.data.dialogue import Dialogue, Row, ToolEvent, Turn
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import OUTCOMES
from toda_hf.data.masking.masker import Masker
from toda_hf.logs.fields import start_of
from toda_hf.logs.frames import as_log
from toda_hf.logs.layout import make_layout
from toda_hf.logs.log import Log
from toda_hf.logs.reading import read_logs
from toda_hf.models.decoding import Tag
from toda_hf.review.activity import looping_entries, reply_seconds
from toda_hf.review.excerpts import excerpt
from toda_hf.review.judging import judge
from toda_hf.review.reasons import Reason, sort_needs, topics_for
from toda_hf.review.reasons.needs import Need, need_of
from toda_hf.review.reasons.own_list import OwnReasons, read_own_reasons
from toda_hf.review.rows import Review
from toda_hf.runtime.runners import TaggerOptions
from toda_hf.runtime.streaming import DialogueAnnotator, annotating, in_pieces
from toda_hf.tasks.outcomes.features import features_of
from toda_hf.tasks.outcomes.model import Prediction, is_outcome_model, load_outcome_model


class ConversationTagger(DialogueAnnotator[Tag], Protocol):
    """What a review needs of a `Tagger`."""

    @property
    def signals(self) -> list[str]: ...
    @property
    def outcomes(self) -> list[str]: ...


class Reviewed(NamedTuple):
    """A conversation, a tag for each of its turns, and its review."""

    dialogue: Dialogue
    tags: list[Tag]
    review: Review


class Findings(NamedTuple):
    """The review of each conversation in order, and the reasons for contact with the commonest first."""

    reviews: list[Review]
    reasons: list[Reason]


def can_review(tagger: object) -> bool:
    """Return whether a tagger gives the signals and the outcomes that a review is made from."""
    return bool(getattr(tagger, "signals", ())) and set(OUTCOMES) <= set(getattr(tagger, "outcomes", ()))


class Reviewer:
    """Reviews conversations. It keeps nothing of them, so it can be used again, and by several threads.

    Args:
        model: A `Tagger`, a tagger's folder or Hub id, or the folder of a model of your own outcome. The
            default is the bundled model.
        reasons: Your own reasons for contact, as a mapping of names to descriptions. Without them, the
            reasons are found in the conversations.
        options: `Tagger`'s arguments, such as `device`, for a model that is not loaded yet.

    Example:
        ```python
        turns = (Turn("user", "My parcel never came."), Turn("system", "I have sent a new one."))
        Reviewer().review_dialogues([Dialogue("1", turns)]).reviews[0].need  # "My parcel never came."
        ```
    """

    def __init__(
        self,
        model: ConversationTagger | str | PathLike[str] | None = None,
        *,
        reasons: OwnReasons | None = None,
        **options: Unpack[TaggerOptions],
    ) -> None:
        self._reasons = None if reasons is None else read_own_reasons(reasons)
        self._own_outcome = None
        if isinstance(model, str | PathLike) and is_outcome_model(model):
            self._own_outcome = load_outcome_model(model)
            model = self._own_outcome.tagger
        if model is None or isinstance(model, str | PathLike):
            from toda_hf.tasks.acts.tagger import Tagger

            model = Tagger(model, **options)
        if not can_review(model):
            raise TodaError(
                "This model tags acts only, and a review needs signals and outcomes. Use the bundled model."
            )
        self.tagger: ConversationTagger = model
        self._topics = topics_for(getattr(model, "languages", ()))

    def review_logs(self, logs: Sequence[Log], masker: Masker | None = None) -> Findings:
        """Review the conversations of these logs. Only the reviews stay in memory."""
        return self._findings(self.stream_logs(logs, masker))

    def review_dialogues(self, dialogues: Iterable[Dialogue]) -> Findings:
        """Review these conversations, each of which has at least one turn."""
        return self._findings(self.stream_dialogues(dialogues))

    def stream_logs(self, logs: Sequence[Log], masker: Masker | None = None) -> Iterator[Reviewed]:
        """Give the logs' conversations one at a time, with their tags and reviews, but no reasons yet.

        With a masker, a conversation is tagged as it was said, and then masked before anything is quoted.
        """
        names = [masker.mask(log.name, "file") if masker else log.name for log in logs]
        with annotating(logs, self.tagger) as pieces:
            for piece in pieces:
                for number, dialogue, tags in piece:
                    if tags:  # tool events alone are no conversation
                        shown = masker.mask_dialogue(dialogue) if masker else dialogue
                        review = self.review_tagged(shown, tags, as_said=dialogue)
                        review.source = names[number] if len(logs) > 1 else None
                        yield Reviewed(shown, tags, review)

    def stream_dialogues(self, dialogues: Iterable[Dialogue]) -> Iterator[Reviewed]:
        """Give these conversations one at a time, with their tags and reviews, but no reasons yet."""
        for piece in in_pieces(dialogues):
            for dialogue, tags in zip(piece, self.tagger.annotate_dialogues(piece), strict=True):
                yield Reviewed(dialogue, tags, self.review_tagged(dialogue, tags))

    def review_tagged(
        self, dialogue: Dialogue, tags: Sequence[Tag], as_said: Dialogue | None = None
    ) -> Review:
        """Return the review, without a reason, of a conversation that this reviewer's tagger has tagged.

        `as_said` is a masked conversation's original, whose words a model of an own outcome has learnt.
        """
        if not tags:
            raise TodaError(f"The conversation {dialogue.id!r} has no turns to review.")
        judgement = judge(tags)
        spoken = [(at, entry) for at, entry in enumerate(dialogue.entries) if isinstance(entry, Turn)]
        evidence, shown_by = spoken[judgement.evidence]
        calls = [entry for entry in dialogue.entries if isinstance(entry, ToolEvent)]
        counts = Counter(signal for tag in tags for signal in tag["signals"] or ())
        times = [entry.time for entry in dialogue.entries if entry.time]
        waits = reply_seconds(dialogue)
        need = need_of(dialogue.turns, tags, self._topics)
        return Review(
            id=dialogue.id,
            fields=dialogue.fields,
            turns=len(tags),
            outcome=judgement.outcome,
            outcome_scores=judgement.outcome_scores,
            evidence=evidence,
            evidence_text=excerpt(shown_by.text),
            trouble=judgement.trouble,
            frustration=judgement.frustration,
            need=need.words,
            topic=need.topic,
            signals={signal: counts[signal] for signal in self.tagger.signals},
            tool_calls=len(calls),
            tool_errors=sum(call.failed for call in calls),
            loops=len(looping_entries(dialogue)),
            started=start_of(dialogue),
            duration_seconds=(max(times) - min(times)).total_seconds() if times else None,
            first_reply_seconds=waits[0] if waits else None,
            median_reply_seconds=median(waits) if waits else None,
            longest_reply_seconds=max(waits, default=None),
            prediction=self._predict(as_said or dialogue, tags),
        )

    def assign_reasons(self, reviews: Sequence[Review]) -> list[Reason]:
        """Set each review's `reason`, and return the reasons, commonest first and with `other` last."""
        names, reasons = sort_needs(
            [Need(own.need, own.topic) for own in reviews], self._topics, self._reasons
        )
        for review, name in zip(reviews, names, strict=True):
            review.reason = name
        return reasons

    def _predict(self, dialogue: Dialogue, tags: Sequence[Tag]) -> Prediction | None:
        return self._own_outcome.predict(features_of(dialogue, tags)) if self._own_outcome else None

    def _findings(self, stream: Iterable[Reviewed]) -> Findings:
        reviews = [reviewed.review for reviewed in stream]
        return Findings(reviews, self.assign_reasons(reviews))


def review(
    data: Any,
    *,
    model: ConversationTagger | str | PathLike[str] | None = None,
    reasons: OwnReasons | None = None,
    **layout: object,
) -> list[Row]:
    """Return a row for each conversation, as `toda review` writes it.

    Args:
        data: A log's path, or its rows as a list of dicts, a pandas frame or a `datasets.Dataset`.
        model: A `Tagger`, a tagger's folder or Hub id, or the folder of a model of your own outcome. The
            default is the bundled model.
        reasons: Your own reasons for contact, as a mapping of names to descriptions.
        layout: The flags of `toda review` that describe a log, as in `text_column="said", user="Kim"`.

    Example:
        ```python
        rows = review("examples/support_chats.csv")
        worst = max(rows, key=lambda row: row["trouble"])
        ```
    """
    if isinstance(data, str | PathLike):
        logs = read_logs([Path(data)], make_layout(layout))
        for log in logs:
            log.in_python = True
    else:
        logs = [as_log(data, make_layout(layout), as_one_dialogue=isinstance(data, list))]
    findings = Reviewer(model, reasons=reasons).review_logs([log for log in logs if len(log)])
    return [own.as_row() for own in findings.reviews]
