"""Settles who speaks in each message of a named format."""

from collections import defaultdict
from collections.abc import Sequence

from toda_hf.data.labels import SPEAKERS
from toda_hf.data.names import NOTICE
from toda_hf.data.text import name_of
from toda_hf.logs.detection.messages import ReadRow
from toda_hf.logs.detection.speakers import peers, settle_names, told_roles
from toda_hf.logs.layout import folded
from toda_hf.logs.log import Log, Tally
from toda_hf.logs.named.message import Message


class NamedSpeakers:
    """Goes by the user's flags, then by the role that the export gives, and then by the speaker's name."""

    column = None
    is_one_sided = False

    def __init__(self, log: Log, speakers: Sequence[str]) -> None:
        self._log = log
        self._told = told_roles(log.layout)
        self._left_out: dict[str, Tally] = defaultdict(Tally)
        self._has_sides = set(speakers) == set(SPEAKERS)
        first_places: dict[str, str] = {}  # of those whose role the export does not give
        for said in (entry.said for entry in log):
            if said and said.text and not said.left_out and self._is_by_name(said, name := self._name(said)):
                first_places.setdefault(name, said.place)
        first_places.pop("", None)
        self._roles = (
            settle_names(log, first_places) if self._has_sides else peers(log, first_places, speakers)
        )

    def speaker_of(self, row: ReadRow, has_tools: bool = False) -> str | None:
        """Return the model's name for the speaker, or None for a row that is not a turn."""
        said = row.entry.said
        if said is None or not (said.text or said.left_out):
            return None
        name = self._name(said)
        role = self._roles.get(name) if self._is_by_name(said, name) else said.role
        if said.left_out or role is None or role == NOTICE:
            reason = said.left_out or (f"notice(s) from {name[:40]!r}" if role else "row(s) with no speaker")
            if said.left_out or not has_tools:
                self._left_out[reason].add(said.place)
            return None
        return role

    def name_in(self, row: ReadRow) -> str:
        """Return the speaker's name as the export has it."""
        return row.entry.said.speaker if row.entry.said else ""

    def warn(self) -> None:
        """Tell the user of the rows that `speaker_of` has passed over."""
        for reason, rows in self._left_out.items():
            self._log.pass_over(rows, reason)

    def _is_by_name(self, said: Message, name: str) -> bool:
        return said.role is None or not self._has_sides or folded(name) in self._told

    def _name(self, said: Message) -> str:
        """Return the name that a flag uses for the speaker, or else the export's."""
        names = [name for name in map(name_of, (said.speaker, *said.aliases)) if name]
        return next(
            (name for name in names if folded(name) in self._told), next(iter(names), said.role or "")
        )
