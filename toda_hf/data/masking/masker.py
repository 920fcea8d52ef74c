"""Gives each piece of personal data in a run's logs one placeholder, wherever it stands."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from toda_hf.data.dialogue import Dialogue, ToolEvent, Turn
from toda_hf.data.masking.cells import with_texts
from toda_hf.data.masking.keys import AS_KEY, Holds, Path, held_under
from toda_hf.data.masking.shapes import AS_TYPED, ID, IP, NAME, URL, Span, replaced
from toda_hf.data.text import MAX_CELL_CHARACTERS, NEEDS_CLEANING, id_of, text_of

CACHED_TEXTS = 10_000  # a log repeats its fields in every row, and its agents repeat their lines


class Masker:
    """Learns the names in logs, and then masks them and all other personal data.

    Call `learn` on everything and then `finish`, so that a name is also masked before the turn that gives it
    away. Placeholders are numbered as they are learned, so every command gives a log the same ones.

    Attributes:
        columns: What the columns hold whose part is known, whatever they are called.
    """

    def __init__(self) -> None:
        from toda_hf.data.masking.finder import Finder  # a command without `--mask` starts sooner without it

        self.columns: dict[str, Holds] = {}
        self._finder = Finder()
        self._placeholders: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        self._ids: dict[str, str] = {}
        self._uses_of_id: Counter[str] = Counter()
        self._learn_once = lru_cache(CACHED_TEXTS)(self._learn_text)
        self._mask_once = lru_cache(CACHED_TEXTS)(self._mask_text)

    def learn(self, value: Any, key: str = "text") -> None:
        """Note the personal data in a text, a cell or a whole record. `key` is what it stands under."""
        with_texts(value, ("", key), lambda text, path: self._learn_once(text, self._holds(path)))

    def learn_turn(self, text: str, previous: str) -> None:
        """Note the personal data in a turn, given the one before it, which may have asked for a name."""
        self._finder.people.note_turn(text, previous)
        self._learn_text(text, Holds.TEXT)  # past the cache: the same words may now answer a question

    def finish(self) -> None:
        """Settle the names that `learn` has seen, and give each its placeholder."""
        for name in self._finder.finish():
            self._placeholder(name, NAME)

    def find(self, text: str) -> list[Span]:
        """Return where the personal data is in a turn."""
        return self._finder.find(text)

    def mask(self, value: Any, key: str = "text") -> Any:
        """Return a text, a cell or a whole record with placeholders. `key` is what it stands under."""
        return with_texts(value, ("", key), lambda text, path: self._mask_once(text, self._holds(path)))

    def mask_id(self, id_: str) -> str:
        """Return a conversation's masked id, which no other conversation has."""
        if id_ not in self._ids:
            masked = self._mask_text(id_, Holds.OTHER)
            self._uses_of_id[masked] += 1
            uses = self._uses_of_id[masked]
            self._ids[id_] = masked if uses == 1 else f"{masked} ({uses})"
        return self._ids[id_]

    def mask_dialogue(self, dialogue: Dialogue) -> Dialogue:
        """Return a dialogue with its id, its own fields, its turns and its tool events masked."""
        entries = tuple(map(self._mask_entry, dialogue.entries))
        return Dialogue(self.mask_id(dialogue.id), entries, self.mask(dialogue.fields, ""))

    def _mask_entry(self, entry: Turn | ToolEvent) -> Turn | ToolEvent:
        if isinstance(entry, ToolEvent):
            arguments, result = self.mask((entry.arguments, entry.result))
            return replace(entry, name=self.mask(entry.name, "tool"), arguments=arguments, result=result)
        return replace(
            entry,
            text=self.mask(entry.text),
            labels=self.mask(entry.labels, "labels"),
            values=tuple((slot, self.mask(value, slot)) for slot, value in entry.values),
            state=self.mask(entry.state, ""),
        )

    def _holds(self, path: Path) -> Holds:
        return Holds.KEY if path == AS_KEY else self.columns.get(path[1]) or held_under(*path)

    def _learn_text(self, text: str, holds: Holds) -> str:
        seen = _as_seen(text)
        for start, end, kind in self._finder.learn(seen, Holds.OTHER if holds is Holds.ID else holds):
            self._placeholder(seen[start:end], kind)
        return text

    def _mask_text(self, text: str, holds: Holds) -> str:
        if holds is Holds.ID:
            return text if (masked := self.mask_id(id_of(text))) == id_of(text) else masked
        # Markup can cut a number in two, and an attribute can hold what the words do not.
        for version in dict.fromkeys([_as_seen(text), text]):
            if spans := self._finder.find(version, holds):
                return replaced(version, spans, self._placeholder)
        return text

    def _placeholder(self, found: str, kind: str) -> str:
        same = _normal_form(found, kind)
        if same not in self._placeholders:
            self._counts[kind] += 1
            self._placeholders[same] = f"[{kind}_{self._counts[kind]}]"
        return self._placeholders[same]


def _as_seen(text: str) -> str:
    """Return a cell without its HTML, as a turn has it."""
    return text_of(text, "") if len(text) <= MAX_CELL_CHARACTERS and NEEDS_CLEANING.search(text) else text


def _normal_form(found: str, kind: str) -> str:
    """Return what two spellings of one value share, such as a phone number's digits."""
    found = normalize("NFKC", found.translate(AS_TYPED)).strip().lstrip("#@")
    if re.fullmatch(r"[\d\s().+-]+", found) and kind != IP:
        return re.sub(r"\D", "", found)
    is_case_sensitive = kind in (ID, URL) and not (found.isupper() or found.islower())
    return found if is_case_sensitive else found.casefold()
