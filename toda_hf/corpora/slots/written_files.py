"""Reads the model-written conversations in `written/`, each under the schema that it fills.

    # TITLE                              starts a schema
    - NAME: DESCRIPTION | VALUE | ...    is a slot, with its values if it has a closed list
    ##                                   starts a conversation
    u | TEXT | SLOT=VALUE | ...          is a user's turn, with what it changes; `SLOT=` withdraws a value
    s | TEXT | SLOT=VALUE | ...          is a system's turn, with what it offers or reads back

A slot without a list takes whole words that were typed, and `\\n` is a line break.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from toda_hf.corpora.alignment import CorpusTurn
from toda_hf.corpora.corpus import CorpusDialogue, stable_split
from toda_hf.corpora.raw import UnavailableError
from toda_hf.corpora.services import Service
from toda_hf.corpora.slots.descriptions import described_slot
from toda_hf.corpora.support.files import LINE_BREAK, SPEAKERS
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SYSTEM, USER
from toda_hf.data.slots import Slot
from toda_hf.models.values import DONTCARE

FOLDER = Path(__file__).with_name("written")
HELD_OUT = 5  # schemas in a hundred, for validation and again for test

Line = tuple[str, str]  # its place, for messages, and its text


def read_written() -> Iterator[CorpusDialogue]:
    """Yield the conversations. A schema's title decides their split, so held-out schemas are unseen."""
    if not (paths := sorted(FOLDER.glob("*.txt"))):
        raise UnavailableError(f"{FOLDER} has no conversations. Install toda again.")
    for path in paths:
        texts = path.read_text(encoding="utf-8-sig").split("\n")
        lines = [(f"{path}, line {n}", text.strip()) for n, text in enumerate(texts, 1) if text.strip()]
        stray, *schemas = _cut(lines, "# .+")
        if stray:
            raise TodaError(f"{stray[0][0]}: this comes before any schema. Add a `# TITLE` line above it.")
        for number, schema in enumerate(schemas):
            yield from _conversations(f"{path.stem.replace('-', '_')}_{number}", schema)


def _cut(lines: list[Line], header: str) -> list[list[Line]]:
    """Return the lines before the first header, and then each header with the lines under it."""
    blocks: list[list[Line]] = [[]]
    for line in lines:
        if re.fullmatch(header, line[1]):
            blocks.append([])
        blocks[-1].append(line)
    return blocks


def _conversations(name: str, lines: list[Line]) -> Iterator[CorpusDialogue]:
    ((_, heading), *described), *conversations = _cut(lines, "##")
    title = heading.removeprefix("# ")
    slots: dict[str, Slot] = {}
    for place, line in described:
        if not (match := re.fullmatch(r"- (.+?): (.+)", line)):
            raise TodaError(f"{place}: this is no slot. Write `- NAME: DESCRIPTION`, or `##` before a turn.")
        if match[1] in slots:
            raise TodaError(f"{place}: the schema has {match[1]} twice. Rename one of them.")
        slots[match[1]] = described_slot(match[1], match[2], title)
    service, split = Service(name, (tuple(slots.values()),)), stable_split(title, HELD_OUT)
    for number, ((place, _), *said) in enumerate(conversations):
        if not said:
            raise TodaError(f"{place}: the conversation has no turns. Write them, or remove this line.")
        yield CorpusDialogue(f"{name}-{number}", split, list(_turns(name, slots, said)), services=(service,))


def _turns(service: str, slots: dict[str, Slot], lines: list[Line]) -> Iterator[CorpusTurn]:
    state: dict[str, str] = {}
    said = ""
    for place, line in lines:
        letter, *parts = (LINE_BREAK.sub("\n", part.strip()) for part in line.split(" | "))
        if letter not in SPEAKERS or not parts or not parts[0]:
            raise TodaError(f"{place}: this is no turn. Write `u | TEXT` or `s | TEXT`.")
        speaker, (text, *labels) = SPEAKERS[letter], parts
        said += f"\n{text}"
        # A user may accept a value from any earlier turn, or refer to one that a listed slot holds.
        sources = text if speaker == SYSTEM else "\n".join([said, *state.values()])
        values = [_value(place, label, slots, speaker, sources) for label in labels]
        for slot, value in values:
            if not value and (speaker == SYSTEM or f"{service}-{slot}" not in state):
                raise TodaError(f"{place}: there is no {slot} for this turn to withdraw. Remove `{slot}=`.")
        keyed = [(f"{service}-{slot}", value) for slot, value in values]
        if speaker == SYSTEM:
            yield CorpusTurn(SYSTEM, text, None, keyed, services=(service,))
        else:
            state = {key: value for key, value in (state | dict(keyed)).items() if value}
            yield CorpusTurn(USER, text, None, state=state, services=(service,))


def _value(place: str, label: str, slots: dict[str, Slot], speaker: str, sources: str) -> tuple[str, str]:
    name, equals, value = (part.strip() for part in label.partition("="))
    if not equals or name not in slots:
        raise TodaError(f"{place}: {label!r} sets no slot. Write SLOT=VALUE, for one of {', '.join(slots)}.")
    if not value or (value == DONTCARE and speaker == USER):
        return name, value
    if listed := slots[name].values:
        if value not in listed:
            raise TodaError(f"{place}: {name} cannot be {value!r}. Choose from {', '.join(listed)}.")
    elif not re.search(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", sources):
        raise TodaError(f"{place}: nobody typed {value!r} here. Give {name} whole words, as they were typed.")
    return name, value
