"""Turns a log's rows into dialogues."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from toda_hf.data.dialogue import Dialogue, Row, Turn
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SPEAKERS, SYSTEM, USER
from toda_hf.data.messages import values_of
from toda_hf.logs.detection.cells import labels_of, signals_of
from toda_hf.logs.detection.columns import find, labels_column, signals_column
from toda_hf.logs.detection.fields import FieldCells, changing_columns, fields_of
from toda_hf.logs.detection.messages import Messages, ReadRow
from toda_hf.logs.detection.ordering import TurnOrder
from toda_hf.logs.detection.speakers import SpeakerReader
from toda_hf.logs.detection.states import state_of
from toda_hf.logs.detection.times import TimeColumns, TurnTimes
from toda_hf.logs.detection.tool_rows import ToolRows
from toda_hf.logs.events import entries_of
from toda_hf.logs.log import Log, Tally
from toda_hf.logs.named.message import ToolCall, ToolResult
from toda_hf.logs.named.speakers import NamedSpeakers
from toda_hf.logs.quotes import without_echoes
from toda_hf.logs.store import Store, Stored, open_store

# What a turn can have beside its speaker and text.
LABELS, SIGNALS, STATE, VALUES = "labels", "signals", "state", "values"


def has_column(log: Log, part: str) -> bool:
    """Return whether the log has a column of true `labels`, or of the true `state`."""
    return bool(find(log, part))


class LogDialogues:
    """A log's dialogues, one at a time and in the order of their first rows.

    Making one reads the whole log into the store, so any mistake in it is raised before a model starts.

    Args:
        number: Tells this log from the others in the store.
        speakers: The speakers that the model knows.
        reads: Which of `labels`, `signals`, `state` and `values` to read, where the log has them.
        default_speaker: Who speaks in a log that does not say.
        only_turns: Save the work of reading times, tool events and fields, which tagging does not use.
        as_written: Keep curly quotes, for texts that are shown and that no model reads.
    """

    def __init__(
        self,
        log: Log,
        store: Store,
        number: int = 0,
        speakers: Sequence[str] = SPEAKERS,
        reads: Collection[str] = (),
        default_speaker: str = USER,
        only_turns: bool = False,
        as_written: bool = False,
    ) -> None:
        self._as_written = as_written
        self._log, self._store, self._number, self._only_turns = log, store, number, only_turns
        self._columns = {
            part: labels_column(log, part)
            for part in (LABELS, STATE)
            if part in reads and has_column(log, part)
        }
        if SIGNALS in reads and (column := signals_column(log)):
            self._columns[SIGNALS] = column
        self._reads_values = VALUES in reads
        self._messages = Messages(log)
        self._speakers = (
            NamedSpeakers(log, speakers)
            if log.format
            else SpeakerReader(log, self._messages, speakers, default_speaker)
        )
        self._time_columns = TimeColumns(log)
        self._tools = ToolRows(log, self._messages.text_column)
        self._cells = FieldCells(self._messages, [self._speakers.column])
        self.turns = 0
        store.add_items(number, self._read())
        self._order = TurnOrder(log, self._time_columns, log.is_threaded)
        self._order.check(lambda: (items for items, _ in self._stored()))
        if not only_turns:
            self._times = TurnTimes(log, self._time_columns, lambda: (items for items, _ in self._stored()))
            self._not_fields = self._columns_of_messages()

    @property
    def reading(self) -> str:
        """What the log was taken for, in words that follow "read as"."""
        if self._log.format:
            return self._log.format.title
        columns = {
            "text": self._messages.text_column,
            "speaker": self._speakers.column,
            "id": self._messages.id_column,
        }
        parts = ", ".join(f"{part} from {column!r}" for part, column in columns.items() if column)
        return self._log.title or f"{'nested messages' if self._log.is_nested else 'a table'} ({parts})"

    def __iter__(self) -> Iterator[Dialogue]:
        for items, cells in self._stored():
            items = self._order.apply(items)
            if self._only_turns:
                yield Dialogue(items[0].dialogue_id, without_echoes(entries_of(items, [None] * len(items))))
            else:
                entries = without_echoes(entries_of(items, self._times.of(items)))
                yield Dialogue(items[0].dialogue_id, entries, fields_of(cells, self._not_fields))

    def _stored(self) -> Iterator[tuple[list[Stored], list[Row]]]:
        """Give each dialogue's turns and tools, and its other cells. Without a turn there is no dialogue."""
        for stored in self._store.dialogues(self._number):
            if self._only_turns:
                yield stored, []
            elif any(isinstance(own.item, Turn) for own in stored):
                items = [own for own in stored if not isinstance(own.item, dict)]
                yield items, [own.item for own in stored if isinstance(own.item, dict)]

    def _columns_of_messages(self) -> set[str]:
        if self._cells.by_structure:
            return set()
        changing = changing_columns((len(items), cells) for items, cells in self._stored())
        return {*changing, *self._times.columns, *self._tools.columns}

    def _read(self) -> Iterator[Stored]:
        log, messages = self._log, self._messages
        # Without ids, two speakers make a dialogue, and the rows of one alone are separate utterances.
        stand_alone = not messages.has_ids and self._speakers.is_one_sided
        without_id, quoting, latest_cells = Tally(), Tally(), None
        for message in messages:
            place = message.entry.place
            if message.text and not message.dialogue_id:
                without_id.add(place)
            if message.has_quote:
                quoting.add(place)
            dialogue_id = place if stand_alone else message.dialogue_id or place
            if items := self._items(message):
                times = self._time_columns.read(message.entry)
                depth = message.entry.said.rank if message.entry.said else message.entry.depth
                for item in items:
                    yield Stored(dialogue_id, place, times, message.position, depth, item)
            if (
                not self._only_turns
                and (cells := self._cells.of(message))
                and (dialogue_id, cells) != latest_cells
            ):
                latest_cells = dialogue_id, cells
                yield Stored(dialogue_id, place, [], message.position, 0, cells)
        if without_id:
            log.warn(
                f"{without_id.count:,} row(s) have no {messages.id_column}, and stand alone, first on "
                f"{without_id.first}."
            )
        self._speakers.warn()
        log.pass_over(quoting, "quotation(s) of an earlier email")
        if not messages.has_ids and log.layout.id_column is None:
            reading = "each row stands alone" if stand_alone else "it is read as one dialogue"
            log.warn(f"no id column, so {reading}. If there is one, name it with {log.option('id_column')}.")

    def _items(self, message: ReadRow) -> list[Turn | ToolCall | ToolResult]:
        """Return what a row holds: results of earlier calls, then its turn, and then its own calls."""
        tools = () if self._only_turns else self._tools.of(message, self._speakers.name_in(message))
        turns = []
        if speaker := self._speakers.speaker_of(message, has_tools=bool(tools)):
            self.turns += 1
            turns.append(self._turn(message, speaker))
        first_call = next((at for at, tool in enumerate(tools) if isinstance(tool, ToolCall)), len(tools))
        return [*tools[:first_call], *turns, *tools[first_call:]]

    def _turn(self, message: ReadRow, speaker: str) -> Turn:
        place, row = self._log.at(message.entry.place), self._log.own_cells(message.entry)
        cells = {part: self._log.cell(row, column) for part, column in self._columns.items()}
        values: tuple[tuple[str, str], ...] = ()
        if self._reads_values and speaker == SYSTEM:
            with suppress(TodaError):  # a table's `values` column may mean anything
                values = values_of(message.entry.row.get(VALUES), place)
        return Turn(
            speaker,
            message.as_written if self._as_written else message.text,
            labels=labels_of(cells.get(LABELS), place),
            signals=signals_of(cells.get(SIGNALS), place),
            values=values,
            state=state_of(cells.get(STATE), place),
            row=message.position,
        )


def read_dialogues(
    log: Log, speakers: Sequence[str] = SPEAKERS, reads: Collection[str] = (), only_turns: bool = False
) -> list[Dialogue]:
    """Return all of one log's dialogues. The arguments are those of `LogDialogues`."""
    with open_store() as store:
        return list(LogDialogues(log, store, 0, speakers, reads, only_turns=only_turns))


def gather_dialogues(
    logs: Sequence[Log],
    speakers: Sequence[str] = SPEAKERS,
    reads: Collection[str] = (),
    needs: str | None = None,
) -> list[Dialogue]:
    """Return the dialogues of several logs, whose ids then start with their log's name.

    Args:
        reads: Which of `labels`, `signals`, `state` and `values` to read, where a log has them.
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
