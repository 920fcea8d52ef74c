"""Reads logs once for the people in them, so that `--mask` knows every name before it writes any."""

from collections.abc import Sequence

from toda_hf.data.masking.keys import Holds, held_under
from toda_hf.data.masking.masker import Masker
from toda_hf.logs.detection.columns import speaker_column
from toda_hf.logs.detection.messages import Messages
from toda_hf.logs.layout import candidates
from toda_hf.logs.log import Log
from toda_hf.logs.named.message import Message, ToolCall

SPEAKER_KEY = "turn.speaker"
QUESTION_CHARACTERS = 200


def masker_of(logs: Sequence[Log]) -> Masker:
    """Return a masker that has learned from every cell of these logs, notes and notices too."""
    masker = Masker()
    masker.columns |= {"dialogue_id": Holds.ID, SPEAKER_KEY: Holds.SPEAKER}
    ids: dict[str, None] = {}
    for log in logs:
        messages = Messages(log)
        masker.columns |= _parts(log, messages)
        latest: dict[str, str] = {}  # the end of each conversation's last message
        for message in messages:
            masker.learn_turn(message.text, latest.get(message.dialogue_id, ""))
            latest[message.dialogue_id] = message.text[-QUESTION_CHARACTERS:]
            if message.entry.said:
                _learn_message(masker, message.entry.said)
            masker.learn(message.entry.row, "")
        ids |= dict.fromkeys(latest)
    masker.learn([log.name for log in logs], "file")
    masker.finish()
    for id_ in ids:  # in the order of the rows, which not every command keeps
        masker.mask_id(id_)
    return masker


def _parts(log: Log, messages: Messages) -> dict[str, Holds]:
    """Return what the columns hold that the log is read by, where their names may not say."""
    parts = dict.fromkeys(candidates("time", log.columns, log.layout), Holds.MEASURE)
    speaker = None if log.format else speaker_column(log)
    if speaker and held_under("", speaker) is not Holds.NUMBER:
        parts[speaker] = Holds.SPEAKER
    if messages.text_column:
        parts[messages.text_column] = Holds.TEXT
    if messages.id_column:
        parts[messages.id_column] = Holds.ID
    return parts


def _learn_message(masker: Masker, message: Message) -> None:
    """Learn what a named format knows of a message, beyond the cells of its row."""
    masker.learn(message.speaker, SPEAKER_KEY)
    masker.learn([tool.arguments if isinstance(tool, ToolCall) else tool.content for tool in message.tools])
