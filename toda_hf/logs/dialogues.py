"""A log's rows become the one table: `dialogue_id`, `speaker`, `text`, and `labels` or `state`."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SPEAKERS, USER
from toda_hf.logs.detection.cells import labels_of
from toda_hf.logs.detection.columns import find, labels_column
from toda_hf.logs.detection.messages import Messages
from toda_hf.logs.detection.ordering import TurnOrder
from toda_hf.logs.detection.speakers import SpeakerReader
from toda_hf.logs.detection.states import state_of
from toda_hf.logs.log import Log, Tally
from toda_hf.logs.store import Store, Turn, open_store
from toda_hf.logs.vendors import rasa

CELL_READERS: dict[str, Callable[[Any, str], Any]] = {"labels": labels_of, "state": state_of}


def has_labels(log: Log, part: str = "labels") -> bool:
    return bool(find(log, part))


class Dialogues:
    """A log's turns, a dialogue at a time and in turn order. Each has its position in the log as `row`.

    Making one reads the whole log into the store, so any mistake in it is raised before the tagging starts.
    """

    def __init__(
        self,
        log: Log,
        store: Store,
        number: int = 0,
        speakers: Sequence[str] = SPEAKERS,
        labelled: bool = False,
        default_speaker: str = USER,
        part: str = "labels",
    ) -> None:
        self._store, self._number, self._part = store, number, part
        self._order = TurnOrder(log)
        self.turns = 0
        store.add_turns(number, self._read(log, speakers, labelled, default_speaker))
        self._order.check(lambda: store.dialogues(number))

    def __iter__(self) -> Iterator[list[Turn]]:
        for turns in self._store.dialogues(self._number):
            keys = ("dialogue_id", "speaker", "text", self._part, "row")
            yield [{key: turn[key] for key in keys} for turn in self._order.apply(turns)]

    def _read(self, log: Log, speakers: Sequence[str], labelled: bool, default: str) -> Iterator[Turn]:
        is_rasa = rasa.is_rasa(log) and set(speakers) == set(SPEAKERS)
        messages = Messages(log, is_rasa)
        reader = rasa.EventReader(log) if is_rasa else SpeakerReader(log, messages, speakers, default)
        # Without ids, two speakers make a dialogue, and the rows of one alone are separate utterances.
        stand_alone = not messages.has_ids and len(reader.speakers) < 2
        column = labels_column(log, self._part) if labelled else None
        read_cell = CELL_READERS[self._part]
        without_id = Tally()
        for message in messages:
            if message.text and not message.dialogue_id:
                without_id.add(message.place)
            if speaker := reader.speaker_of(message):
                self.turns += 1
                yield {
                    "dialogue_id": message.place if stand_alone else message.dialogue_id or message.place,
                    "speaker": speaker,
                    "text": message.text,
                    self._part: column and read_cell(log.cell(message.row, column), log.at(message.place)),
                    "row": message.position,
                    "place": message.place,
                    "times": self._order.read_times(message.row),
                }
        if without_id:
            log.warn(
                f"{without_id.count:,} row(s) have no {messages.id_column}, and stand alone, first on "
                f"{without_id.first}."
            )
        reader.warn()
        if not messages.has_ids and log.layout.id_column is None:
            reading = "each row stands alone" if stand_alone else "it is read as one dialogue"
            log.warn(f"no id column, so {reading}. If there is one, name it with {log.option('id_column')}.")


def read_turns(
    log: Log, speakers: Sequence[str] = SPEAKERS, labelled: bool = False, part: str = "labels"
) -> list[Turn]:
    with open_store() as store:
        return [turn for turns in Dialogues(log, store, 0, speakers, labelled, part=part) for turn in turns]


def gather_turns(
    logs: Sequence[Log],
    speakers: Sequence[str] = SPEAKERS,
    labelled: bool | None = False,
    part: str = "labels",
) -> list[Turn]:
    """The turns of several logs, whose dialogues stay apart. With `labelled` None, labels are optional."""
    if labelled and not any(has_labels(log, part) for log in logs):
        labels_column(logs[0], part)
    turns = []
    for log in logs:
        own = read_turns(log, speakers, labelled is not False and has_labels(log, part), part)
        if len(logs) > 1:
            own = [turn | {"dialogue_id": f"{log.name}: {turn['dialogue_id']}"} for turn in own]
        turns += own
    if not turns:
        raise TodaError(f"{logs[0].name} has no turns: every row is empty, a note or a notice.")
    return turns
