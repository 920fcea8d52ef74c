"""Settles who speaks in each row: the user, the system, or nobody, as in a note or a notice."""

from collections.abc import Sequence

from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.data.labels import SPEAKERS, SYSTEM, USER
from toda_hf.data.names import CHAT_MODEL_KEYS, FLAG_COLUMNS, NO, NOTE_MARKS, NOTICE, YES, plain, usual_role
from toda_hf.data.text import name_of
from toda_hf.logs.detection.columns import speaker_column
from toda_hf.logs.detection.messages import Messages, ReadRow
from toda_hf.logs.detection.second_side import check_one_side
from toda_hf.logs.layout import Layout, folded
from toda_hf.logs.log import Log, Tally, listing
from toda_hf.logs.tools import RESULT_ROLES

ANYONE = "anyone"  # the name in a log with no speaker column


class SpeakerReader:
    """Settles every name's role from the whole log, and then gives each row's."""

    def __init__(self, log: Log, messages: Messages, speakers: Sequence[str], default: str) -> None:
        self._log = log
        self._note_marks = {} if log.split_columns else _note_marks(log, messages)
        self.column = speaker_column(log)
        self._sides: dict[str, str] = {}  # of a column of true and false
        self._noticing: dict[str, None] = {}
        self._empty, self._notes, self._nameless, self._notices = Tally(), Tally(), Tally(), Tally()
        if self.column is None:
            _check_default(messages, speakers, default)
            self._roles = {ANYONE: default}
        else:
            if (if_true := FLAG_COLUMNS.get(plain(self.column))) and not (
                log.layout.user or log.layout.agent
            ):
                if_false = USER if if_true == SYSTEM else SYSTEM
                self._sides = dict.fromkeys(YES, if_true) | dict.fromkeys(NO, if_false)
            self._roles = self._settle_roles(messages, speakers)
        sides = set(self._roles.values()) - {NOTICE}
        self.is_one_sided = len(sides) < 2 and RESULT_ROLES.isdisjoint(map(plain, self._roles))

    def speaker_of(self, message: ReadRow, has_tools: bool = False) -> str | None:
        """Return the model's name for a row's speaker, or None for a row that is not a turn.

        Args:
            has_tools: The row is read as tool events, so it is not counted as passed over.
        """
        if not message.text:
            passed_over = self._empty
        elif self._is_note(message):
            passed_over = self._notes
        elif (role := self._roles.get(name := self.name_in(message))) is None:
            passed_over = self._nameless
        elif role == NOTICE:
            passed_over = self._notices
            self._noticing |= {} if has_tools else {name: None}
        else:
            return role
        if not has_tools:
            passed_over.add(message.entry.place)
        return None

    def warn(self) -> None:
        """Tell the user of the rows that `speaker_of` has passed over."""
        self._log.pass_over(self._empty, "row(s) with no text")
        self._log.pass_over(self._notes, "internal note(s)")
        self._log.pass_over(self._nameless, "row(s) with no speaker")
        self._log.pass_over(self._notices, f"notice(s) from {listing(list(self._noticing))}")

    def name_in(self, message: ReadRow) -> str:
        """Return the speaker's name as the row has it."""
        if self.column is None:
            return ANYONE
        name = name_of(self._log.cell(message.entry.row, self.column))
        return self._sides.get(plain(name), name)

    def _is_note(self, message: ReadRow) -> bool:
        return any(_is_marked(self._log, message, *marking) for marking in self._note_marks.items())

    def _settle_roles(self, messages: Messages, speakers: Sequence[str]) -> dict[str, str]:
        first_places: dict[str, str] = {}  # of those who have a turn
        everyone, begun = set(), set()
        blank_is_told = "" in told_roles(self._log.layout)
        system_only_opens = (self.column, messages.text_column) in CHAT_MODEL_KEYS
        for message in messages:
            name = self.name_in(message)
            everyone.add(name)
            is_named = name or blank_is_told
            if is_named and message.text and name not in first_places and not self._is_note(message):
                first_places[name] = message.entry.place
            if system_only_opens and plain(name) != SYSTEM:
                begun.add(message.dialogue_id or message.entry.place)
            elif message.dialogue_id in begun:
                system_only_opens = False
        if set(speakers) != set(SPEAKERS):
            return peers(self._log, first_places, speakers)
        roles = settle_names(self._log, first_places)
        # `system` is the agent, unless the agent has another name or it only opens a chat model's prompts.
        others = (roles.get(name) or usual_role(name) for name in everyone if plain(name) != SYSTEM)
        if SYSTEM not in told_roles(self._log.layout) and (system_only_opens or SYSTEM in others):
            roles |= {name: NOTICE for name in roles if plain(name) == SYSTEM}
        return roles


def _check_default(messages: Messages, speakers: Sequence[str], default: str) -> None:
    log = messages.log
    if log.layout.speaker_column is None:
        check_one_side(messages)
    if default not in speakers or log.layout.user or log.layout.agent:
        raise TodaError(f"{log.name} has no speaker column. Name it with {log.option('speaker_column')}.")
    if log.layout.speaker_column is None:
        log.warn(
            f"no speaker column, so every row is the {default}'s. "
            f"If there is one, name it with {log.option('speaker_column')}."
        )


def _note_marks(log: Log, messages: Messages) -> dict[str, frozenset[str]]:
    """Return the values that mark notes, by column. A mark that every row has marks none."""
    found = ((column, NOTE_MARKS.get(plain(column))) for column in log.message_columns)
    return {
        column: marks
        for column, marks in found
        if marks and not all(_is_marked(log, message, column, marks) for message in messages if message.text)
    }


def _is_marked(log: Log, message: ReadRow, column: str, marks: frozenset[str]) -> bool:
    return plain(name_of(log.cell(message.entry.row, column))) in marks


def told_roles(layout: Layout) -> dict[str, str]:
    """Return the roles that the user's flags give, by folded name."""
    told: dict[str, str] = {}
    for role, listed in ((USER, layout.user), (SYSTEM, layout.agent), (NOTICE, layout.skip)):
        for name in listed:
            if told.setdefault(folded(name), role) != role:
                raise TodaError(f"{name!r} is given two roles. Name it once.")
    return told


def settle_names(log: Log, first_places: dict[str, str]) -> dict[str, str]:
    """Return each name's role. Once the user has named one side, the names that are left are the other's."""
    told = told_roles(log.layout)
    roles = {name: told.get(folded(name)) or usual_role(name) for name in first_places}
    if unknown := [name for name, role in roles.items() if role is None]:
        sides = {told.get(folded(name)) for name in roles} & set(SPEAKERS)
        if len(sides) != 1 or (log.layout.user and log.layout.agent):
            name = unknown[0][:40]
            absent = [given for given in told if given not in map(folded, roles)]
            hint = f" It has no {absent[0]!r}.{did_you_mean(absent[0], roles)}" if absent else ""
            raise TodaError(
                f"{log.at(first_places[unknown[0]])}: cannot tell the role of {listing(unknown)}.{hint} "
                f"Give it with {log.option('user', name)}, {log.option('agent', name)} or "
                f"{log.option('skip', name)}."
            )
        rest = SYSTEM if USER in sides else USER
        log.warn(f"took {listing(unknown)} for the {'agent' if rest == SYSTEM else USER}.")
        roles |= dict.fromkeys(unknown, rest)
    return {name: role for name, role in roles.items() if role}


def peers(log: Log, first_places: dict[str, str], speakers: Sequence[str]) -> dict[str, str]:
    """Return each name as the model spells it, for a model whose speakers are not a user and a system."""
    own = {folded(speaker): speaker for speaker in speakers}
    own |= {folded(name): NOTICE for name in log.layout.skip}
    for name, place in first_places.items():
        if folded(name) not in own:
            choices = " or ".join(speakers)
            raise TodaError(f"{log.at(place)}: this model's speakers are {choices}, not {name[:40]!r}.")
    return {name: own[folded(name)] for name in first_places}
