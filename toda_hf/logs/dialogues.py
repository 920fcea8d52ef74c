"""Turns a log's rows into dialogues."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from toda_hf.data.dialogue import Dialogue, Turn
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SPEAKERS, SYSTEM, USER
from toda_hf.data.messages import values_of
from toda_hf.logs.detection.cells import labels_of
from toda_hf.logs.detection.columns import find, labels_column
from toda_hf.logs.detection.messages import Messages, ReadRow
from toda_hf.logs.detection.ordering import TurnOrder
from toda_hf.logs.detection.speakers import SpeakerReader
from toda_hf.logs.detection.states import state_of
from toda_hf.logs.log import Log, Tally
from toda_hf.logs.named.speakers import NamedSpeakers
from toda_hf.logs.store import Spoken, Store, open_store

LABELS, STATE, VALUES = "labels", "state", "values"  # what a turn can have beside its speaker and text


def has_column(log: Log, part: str) -> bool:
    """Return whether the log has a column of true `labels`, or of the true `state`."""
    return bool(find(log, part))


class LogDialogues:
    """A log's dialogues, one at a time and in the order of their first rows.

    Making one reads the whole log into the store, so any mistake in it is raised before a model starts.

    Args:
        number: Tells this log from the others in the store.
        speakers: The speakers that the model knows.
        reads: Which of `labels`, `state` and `values` to read, where the log has them.
        default_speaker: Who speaks in a log that does not say.
    """

    def __init__(
        self,
        log: Log,
        store: Store,
        number: int = 0,
        speakers: Sequence[str] = SPEAKERS,
        reads: Collection[str] = (),
        default_speaker: str = USER,
    ) -> None:
        self._log, self._store, self._number = log, store, number
        self._columns = {
            part: labels_column(log, part)
            for part in (LABELS, STATE)
            if part in reads and has_column(log, part)
        }
        self._reads_values = VALUES in reads
        self._order = TurnOrder(log)
        self.turns = 0
        store.add_turns(number, self._read(speakers, default_speaker))
        self._order.check(lambda: store.dialogues(number))

    def __iter__(self) -> Iterator[Dialogue]:
        for spoken in self._store.dialogues(self._number):
            yield Dialogue(spoken[0].dialogue_id, tuple(own.turn for own in self._order.apply(spoken)))

    def _read(self, speakers: Sequence[str], default: str) -> Iterator[Spoken]:
        log = self._log
        messages = Messages(log)
        reader = (
            NamedSpeakers(log, speakers) if log.format else SpeakerReader(log, messages, speakers, default)
        )
        # Without ids, two speakers make a dialogue, and the rows of one alone are separate utterances.
        stand_alone = not messages.has_ids and isinstance(reader, SpeakerReader) and len(reader.speakers) < 2
        without_id = Tally()
        for message in messages:
            if message.text and not message.dialogue_id:
                without_id.add(message.entry.place)
            if speaker := reader.speaker_of(message):
                self.turns += 1
                dialogue_id = (
                    message.entry.place if stand_alone else message.dialogue_id or message.entry.place
                )
                times = self._order.read_times(message.entry)
                yield Spoken(dialogue_id, message.entry.place, times, self._turn(message, speaker))
        if without_id:
            log.warn(
                f"{without_id.count:,} row(s) have no {messages.id_column}, and stand alone, first on "
                f"{without_id.first}."
            )
        reader.warn()
        if not messages.has_ids and log.layout.id_column is None:
            reading = "each row stands alone" if stand_alone else "it is read as one dialogue"
            log.warn(f"no id column, so {reading}. If there is one, name it with {log.option('id_column')}.")

    def _turn(self, message: ReadRow, speaker: str) -> Turn:
        place = self._log.at(message.entry.place)
        cells = {part: self._log.cell(message.entry.row, column) for part, column in self._columns.items()}
        values: tuple[tuple[str, str], ...] = ()
        if self._reads_values and speaker == SYSTEM:
            with suppress(TodaError):  # a table's `values` column may mean anything
                values = values_of(message.entry.row.get(VALUES), place)
        return Turn(
            speaker,
            message.text,
            labels=labels_of(cells.get(LABELS), place),
            values=values,
            state=state_of(cells.get(STATE), place),
            row=message.position,
        )


def read_dialogues(
    log: Log, speakers: Sequence[str] = SPEAKERS, reads: Collection[str] = ()
) -> list[Dialogue]:
    """Return all of one log's dialogues."""
    with open_store() as store:
        return list(LogDialogues(log, store, 0, speakers, reads))


def gather_dialogues(
    logs: Sequence[Log],
    speakers: Sequence[str] = SPEAKERS,
    reads: Collection[str] = (),
    needs: str | None = None,
) -> list[Dialogue]:
    """Return the dialogues of several logs, whose ids then start with their log's name.

    Args:
        reads: Which of `labels`, `state` and `values` to read, where a log has them.
        needs: One more of those, which at least one log must have.
    """
    if needs and not any(has_column(log, needs) for log in logs):
        labels_column(logs[0], needs)  # raises the error that lists the usual names
    dialogues = [
        replace(dialogue, id=f"{log.name}: {dialogue.id}") if len(logs) > 1 else dialogue
        for log in logs
        for dialogue in read_dialogues(log, speakers, [*reads, needs] if needs else reads)
    ]
    if not dialogues:
        raise TodaError(f"{logs[0].name} has no turns: every row is empty, a note or a notice.")
    return dialogues
