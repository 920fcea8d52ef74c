"""The names of columns that hold one side's words, such as `question`, or a whole conversation."""

import re
from collections.abc import Iterable
from functools import lru_cache

from toda_hf.data.labels import SYSTEM, USER
from toda_hf.data.names import ROLES, plain, plain_set, usual_role

QUESTIONS = "question query prompt input instruction request utterance message text input_transcript"
ANSWERS = "answer response reply completion output"
SPEECH = f"{QUESTIONS} {ANSWERS} msg said says content turn"
ALONE = {USER: plain_set(QUESTIONS), SYSTEM: plain_set(ANSWERS)}
TRANSCRIPT_COLUMNS = plain_set(
    "transcript transcription chat_transcript call_transcript full_transcript transcript_text conversation "
    "conversations conversation_text conversation_history dialogue dialog chat chat_log chat_history history "
    "messages turns"
)


def _spelt_with(sides: str) -> re.Pattern[str]:
    side, speech = ("|".join(plain_set(names)) for names in (sides, SPEECH))
    return re.compile(rf"(?:(?:{side})(?:{speech})|(?:{speech})(?:from)?(?:{side}))(?:s|text)?")


WITH_ROLE = {
    USER: _spelt_with(ROLES[USER]),
    SYSTEM: _spelt_with(f"{ROLES[SYSTEM]} llm".replace("system ", "")),
}
OF_SYSTEM = plain_set("system_response system_reply system_utterance system_transcript")  # but not its prompt


def side_columns(side: str, columns: Iterable[str]) -> tuple[list[str], list[str], list[str]]:
    """Return the columns that may hold a side's words: those such as `bot_reply`, `answer`, and `bot`."""
    tiers: tuple[list[str], list[str], list[str]] = [], [], []
    for column in columns:
        if (tier := _tier(side, column)) is not None:
            tiers[tier].append(column)
    if len(tiers[2]) > 1:  # beside `assistant`, `system` is the prompt
        tiers[2][:] = [column for column in tiers[2] if plain(column) != SYSTEM]
    return tiers


def has_both_sides(columns: Iterable[str]) -> bool:
    """Return whether there is a name for each side's words among these."""
    columns = list(columns)
    return all(any(side_columns(side, columns)) for side in (USER, SYSTEM))


def is_answer(column: str) -> bool:
    """Return whether a column's name says that its words follow the other side's."""
    return any(word in plain(column) for word in ANSWERS.split())


def is_speech(cell: object) -> bool:
    """Return whether a cell reads as something said, and not as a name, a label or a code."""
    if not isinstance(cell, str) or cell.lstrip().startswith(("{", "[")):
        return False
    words = cell.split()
    return bool(re.search(r"[^\W\d]{2}[.?!](\s|$)|[\u3002\uff01\uff1f]", cell)) or (
        len(words) > 2 and any(word.islower() for word in words)
    )


@lru_cache(maxsize=4096)
def _tier(side: str, column: str) -> int | None:
    name = plain(column)
    if WITH_ROLE[side].fullmatch(name) or (side == SYSTEM and name in OF_SYSTEM):
        return 0
    if name in ALONE[side] or name.removesuffix("s").removesuffix("text") in ALONE[side]:
        return 1
    return 2 if usual_role(name) == side else None
