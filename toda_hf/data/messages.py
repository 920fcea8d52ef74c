"""Reads a plain list of messages into dialogues, by the rules that also hold for a file.

The pipelines and live sessions read through this, and so do lists that need none of the work of `logs`.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

from .dialogue import Dialogue, Turn
from .errors import TodaError
from .labels import SPEAKERS, SYSTEM
from .names import CHAT_MODEL_KEYS, NOTE_MARKS, NOTICE, plain, usual_columns, usual_role
from .text import id_of, is_missing, name_of, or_refusal, text_of

Message = Mapping[str, object]

ONLY_DIALOGUE = "1"


def read_messages(messages: object, speakers: Sequence[str], reads: Collection[str] = ()) -> list[Dialogue]:
    """Return the dialogues in a list of messages. Each turn's `row` is its position in the list.

    Args:
        messages: Dicts with a speaker and a text under any usual names, and perhaps a conversation's id.
        speakers: The speakers that the model knows.
        reads: What the model takes from a system turn beside its text: `labels`, `values` or neither.
    """
    rows = as_messages(messages)
    keys = list(dict.fromkeys(key for row in rows for key in row))
    speaker_key, text_key, id_key = (_key_of(part, rows, keys) for part in ("speaker", "text", "id"))
    if rows and not (speaker_key and text_key):
        raise TodaError(f"turns[0] should be a dict with 'speaker' and 'text'; found the keys {keys}.")
    ids = [id_of(row.get(id_key)) if id_key else ONLY_DIALOGUE for row in rows]
    names = [name_of(row.get(speaker_key)) for row in rows]
    has_prompts = _system_is_prompt(names, ids, (speaker_key, text_key) in CHAT_MODEL_KEYS)
    marks = {key: NOTE_MARKS[plain(key)] for key in keys if plain(key) in NOTE_MARKS}
    notes = set().union(*(_marked_rows(rows, *marking) for marking in marks.items()))

    dialogues: dict[str, list[Turn]] = {}
    for position, (row, name) in enumerate(zip(rows, names, strict=True)):
        if position in notes or (has_prompts and plain(name) == SYSTEM):
            continue
        content = or_refusal(row.get(text_key), row.get("refusal") if text_key == "content" else None)
        if turn := read_turn(name, content, speakers, f"turns[{position}]", row, reads, position):
            dialogues.setdefault(ids[position], []).append(turn)
    return [Dialogue(id_, tuple(turns)) for id_, turns in dialogues.items()]


def as_messages(messages: object) -> list[Message]:
    """Return what was given as a list of dicts, or raise an error that says what it should be."""
    if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
        raise TodaError('Give a list of turns, such as [{"speaker": "user", "text": "Hello"}].')
    rows = list(messages)
    for position, row in enumerate(rows):
        if not isinstance(row, Mapping):
            found = type(row).__name__
            raise TodaError(f"turns[{position}] should be a dict with 'speaker' and 'text'; found a {found}.")
    return rows


def read_turn(
    name: str,
    content: object,
    speakers: Sequence[str],
    place: str,
    message: Message,
    reads: Collection[str] = (),
    row: int = 0,
) -> Turn | None:
    """Return one message as a turn, or None if it is blank or a notice, such as a tool's result."""
    if not (is_missing(content) or isinstance(content, str | list | dict)):
        raise TodaError(f"The text of {place} should be a string, not {type(content).__name__}.")
    text = text_of(content, place)
    speaker = name if name in speakers else text and _own_speaker(name, speakers, place)
    if not text or speaker == NOTICE:
        return None
    if speaker != SYSTEM or not reads:
        return Turn(speaker, text, row=row)
    labels = _given_labels(message.get("labels"), place) if "labels" in reads else None
    values = values_of(message.get("values"), place) if "values" in reads else ()
    return Turn(speaker, text, labels=labels, values=values, row=row)


def values_of(given: object, place: str) -> tuple[tuple[str, str], ...]:
    """Return the slots and values of a mapping, or of the dataset's list of `{slot, value}`."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    elif isinstance(given, list | tuple) and all(
        isinstance(pair, Mapping) and {"slot", "value"} <= pair.keys() for pair in given
    ):
        pairs = [(pair["slot"], pair["value"]) for pair in given]
    elif is_missing(given) or not given:
        pairs = []
    else:
        raise TodaError(f"The values of {place} should map slots to values, or be a list of {{slot, value}}.")
    return tuple((slot, str(value)) for slot, value in pairs if value is not None)


def is_other_name_of_agent(name: str) -> bool:
    """Return whether this is a name such as `assistant`, beside which `system` is a prompt and no turn."""
    return plain(name) != SYSTEM and usual_role(name) == SYSTEM


def _own_speaker(name: str, speakers: Sequence[str], place: str) -> str:
    role = usual_role(name)
    for speaker in speakers:
        if speaker.casefold() in (name.casefold(), role):
            return speaker
    if role == NOTICE:
        return NOTICE
    choices = " or ".join(map(repr, SPEAKERS if set(speakers) == set(SPEAKERS) else speakers))
    raise TodaError(f"The speaker of {place} should be {choices}, not {name!r}.")


def _key_of(part: str, rows: list[Message], keys: list[str]) -> str:
    """Return the key that holds each message's text, speaker or id, or nothing if there is none."""
    first, *others = [part] if part in keys and part != "id" else usual_columns(part, keys) or [""]
    for other in others:
        pairs = {(name_of(row.get(first)), name_of(row.get(other))) for row in rows}
        if any(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True)):
            raise TodaError(f"Both {first!r} and {other!r} could be each turn's {part}. Keep one.")
    return first


def _system_is_prompt(names: list[str], ids: list[str], is_chat_model: bool) -> bool:
    """Return whether `system` is no speaker: the agent has another name, or it only opens a model's chats."""
    if any(map(is_other_name_of_agent, set(names))):
        return True
    if not is_chat_model:
        return False
    begun = set()
    for name, id_ in zip(names, ids, strict=True):
        if plain(name) != SYSTEM:
            begun.add(id_)
        elif id_ in begun:
            return False
    return True


def _marked_rows(rows: list[Message], key: str, marks: frozenset[str]) -> set[int]:
    """Return the internal notes. Where every message is marked, it is the conversation that is private."""
    marked = {position for position, row in enumerate(rows) if plain(name_of(row.get(key))) in marks}
    return marked if len(marked) < len(rows) else set()


def _given_labels(labels: object, place: str) -> tuple[str, ...] | None:
    if labels is None:
        return None
    if not (isinstance(labels, list) and all(isinstance(label, str) for label in labels)):
        raise TodaError(f"The labels of {place} should be a list of names, or None; found {labels!r}.")
    return tuple(labels)
