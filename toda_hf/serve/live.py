"""Live conversations that leave nothing in the process: each reply hands the caller all that is kept."""

from copy import copy
from typing import Any

from toda_hf.data.dialogue import Row, Turn
from toda_hf.data.errors import TodaError
from toda_hf.data.messages import Message
from toda_hf.data.names import usual_columns
from toda_hf.data.text import id_of
from toda_hf.serve.fingerprint import fingerprint_of, fingerprint_of_slots
from toda_hf.serve.snapshot import DAMAGED, Snapshot, export_memory, import_memory
from toda_hf.tasks.annotator import Annotator
from toda_hf.tasks.session import LiveConversation


class LiveModel:
    """A tagger or a tracker, with what is needed to check a session that comes back from outside."""

    def __init__(self, annotator: Annotator[Any, Any]) -> None:
        self.annotator = annotator
        self.fingerprint = fingerprint_of(annotator)
        _, self.sample_memory = annotator.annotate_next(Turn(annotator.speakers[-1], "hello"), None)

    def of_same_weights(self, annotator: Annotator[Any, Any]) -> "LiveModel":
        """Return this model for a tracker of other slots, without reading the weights again."""
        other = copy(self)
        other.annotator = annotator
        return other


class PortableSession(LiveConversation[Any, Any]):
    """A live conversation that can be saved as a string, and resumed by any process with the same model.

    Args:
        model: Annotates the turns.
        saved: What `as_text` gave, or None for a new conversation.
    """

    def __init__(self, model: LiveModel, saved: str | None = None) -> None:
        super().__init__(model.annotator)
        self._model = model
        if saved is not None:
            self._resume(Snapshot.from_text(saved))

    def add(self, message: Message) -> Row:
        """Return a message with its results. Text under an unknown key is an error, and no blank turn."""
        has_text = bool(message.keys() & {"text", "content"})
        if "role" not in message and not ("speaker" in message and has_text):
            raise TodaError(
                "A live turn should have a 'speaker' and a 'text', or a 'role' and a 'content'; "
                f"found the keys {[key[:40] for key in message][:12]}."
            )
        if not has_text and (others := usual_columns("text", message)):
            raise TodaError(f"A live turn has its text under 'text' or 'content', not {others[0]!r}.")
        return self._add(message, None)

    @property
    def outcome_keys(self) -> Row:
        """The keys of a reply that say how the conversation stands, if the model has outcomes."""
        scores = self._latest and self._latest.get("outcome_scores")
        return {"outcome": max(scores, key=scores.__getitem__), "outcome_scores": scores} if scores else {}

    def as_text(self) -> str:
        """Return the string from which the conversation can go on."""
        return Snapshot(
            model=self._model.fingerprint,
            slots=fingerprint_of_slots(self._model.annotator),
            memory=export_memory(self._memory),
            outcome_scores=self.outcome_keys.get("outcome_scores"),
            system_is_prompt=self._system_is_prompt,
            opening=None if self._opening is None else [(own.speaker, own.text) for own in self._opening],
        ).as_text()

    def _resume(self, snapshot: Snapshot) -> None:
        annotator = self._model.annotator
        if snapshot.model != self._model.fingerprint:
            raise TodaError('The session was made by another model. Start again with "new".')
        if snapshot.slots != fingerprint_of_slots(annotator):
            raise TodaError(
                'The session was made with other slots. Send the same, or start again with "new".'
            )
        if any(speaker not in annotator.speakers for speaker, _ in snapshot.opening or ()):
            raise TodaError(DAMAGED)
        self._memory = import_memory(
            snapshot.memory, self._model.sample_memory, getattr(annotator, "slots", ())
        )
        self._latest = {"outcome_scores": snapshot.outcome_scores}
        self._system_is_prompt = snapshot.system_is_prompt
        self._opening = None if snapshot.opening is None else [Turn(*own) for own in snapshot.opening]


def conversation_of(message: Message) -> str:
    """Return the id of the conversation that a message names, or nothing."""
    return next((id_of(message[key]) for key in usual_columns("id", message)), "")
