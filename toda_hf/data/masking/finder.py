"""Finds the personal data in a text, by its shape, the key above it and what the rest of the log says."""

import re
from collections.abc import Iterator

from toda_hf.data.masking.english import load_english
from toda_hf.data.masking.foreign import JOINED, OtherLanguages, with_shapes_apart
from toda_hf.data.masking.keys import Holds
from toda_hf.data.masking.people import WORD, People
from toda_hf.data.masking.shapes import ADDRESS, AS_TYPED, EMAIL, ID, NAME, PHONE, Span, find_shapes, replaced
from toda_hf.data.names import usual_role

WHOLE_CELLS = {Holds.PHONE: PHONE, Holds.NUMBER: ID, Holds.ADDRESS: ADDRESS}
OF_PEOPLE = (Holds.NAME, Holds.SPEAKER, Holds.PERSON)
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
REFERENCE = re.compile(r"\b[A-Z]{6}\b")  # as airlines give them, where they happen to have no digit
USER_NAME = re.compile(r"[^\W\d_](?=\D*\d)[\w.-]*")
TOKEN = re.compile(r"\w+(?:[.-]\w+)*")
VERSION = re.compile(
    r"(?:\d{1,4}[a-z]?|[a-z]+\d{0,4})(?:[-_](?:\d+[a-z]?|[a-z]+(?:\d+[a-z]?)?))*", re.IGNORECASE
)
LONG_NUMBER = re.compile(r"(?<!\d)(?!20\d\d[01]\d[0-3]\d(?!\d))\d{5}")  # but not a date, as in a model's name
HIDDEN = "\0"  # stands in for what has been found, while the rest is searched
MAX_LABEL_WORDS = 5
MAX_CELL_DIGITS = 4  # in a cell of unknown meaning, a longer number is taken for an id
MIN_VALUE_CHARACTERS = 4  # a field's shorter value could be anything in a sentence


class Finder:
    """Finds personal data, and finds more once it has learned from the whole log."""

    def __init__(self) -> None:
        self._english = load_english()
        self._foreign = OtherLanguages(self._english)
        self.people = People(self._english, self._foreign)
        self._values: dict[str, str] = {}  # the kind of each id or user name that only its key gave away

    def learn(self, text: str, holds: Holds) -> list[Span]:
        """Return the personal data in a text, and remember it for the texts that give less of a sign."""
        if holds in OF_PEOPLE and not text.isascii() and not usual_role(text.strip()):
            self._foreign.remember(text)
        spans = self.find(text, holds)
        for start, end, kind in spans:
            found = text[start:end].strip()
            if kind == NAME and JOINED.fullmatch(found) and len(found) == 1:
                continue
            if kind == NAME and WORD.fullmatch(found):
                self.people.remember(found, is_certain=holds in OF_PEOPLE)
            elif kind == EMAIL:
                self.people.remember_mailbox(found.partition("@")[0])
            elif (kind == NAME or holds in WHOLE_CELLS) and len(found) >= MIN_VALUE_CHARACTERS:
                self._values.setdefault(found.casefold().removeprefix("@"), kind)
        if holds in (Holds.TEXT, Holds.OTHER, Holds.TITLE) and " " in text:
            (self._foreign.note_text if text in self._foreign else self.people.ask_spacy)(text)
        return spans

    def finish(self) -> list[str]:
        """Return every name that has been learned, in lower case."""
        for text in self._foreign.finish():
            self.learn(text, Holds.TEXT)
        return self.people.finish()

    def find(self, text: str, holds: Holds = Holds.TEXT) -> list[Span]:
        """Return the personal data in a text, from left to right."""
        text = text if text.isascii() else text.translate(AS_TYPED)
        bare = text.strip()
        is_short = holds is Holds.NAME or len(bare.split(maxsplit=MAX_LABEL_WORDS)) <= MAX_LABEL_WORDS
        is_label = is_short and holds in (Holds.CATEGORY, Holds.MEASURE, Holds.KEY)
        is_small = len(bare) <= MAX_CELL_DIGITS and holds not in (Holds.TEXT, *WHOLE_CELLS)
        if NUMBER.fullmatch(bare) and (is_small or holds is Holds.MEASURE):
            return []
        if holds in OF_PEOPLE and usual_role(bare) and not bare.endswith(")"):
            return list(find_shapes(text))
        shapes = find_shapes(text if holds in (*OF_PEOPLE, *WHOLE_CELLS) else with_shapes_apart(text))
        spans = [span for span in shapes if not (is_label and self._is_version(text, span))]
        if holds in WHOLE_CELLS and self._is_value(bare) and not _covers(spans, bare):
            return [Span(0, len(text), WHOLE_CELLS[holds])]
        if holds in OF_PEOPLE and not _covers(spans, bare) and self._is_user_name(bare):
            return [Span(0, len(text), NAME)]
        spans = sorted([*spans, *self._known_values(_hidden(text, spans))])
        spans = sorted([*spans, *self._foreign.joined_names(_hidden(text, spans))])
        if not is_label:
            spans = sorted([*spans, *self._references(_hidden(text, spans))])
        words = self.people.words_in(_hidden(text, spans), holds if is_short else Holds.TEXT)
        return sorted([*spans, *(Span(*word.span(), NAME) for word in words)])

    def _known_values(self, text: str) -> Iterator[Span]:
        for token in TOKEN.finditer(text) if self._values else ():
            word = token[0].casefold()
            if word in self._values and not self._english.is_ordinary(word):
                yield Span(*token.span(), self._values[word])

    def _references(self, text: str) -> Iterator[Span]:
        for match in REFERENCE.finditer(text):
            word = match[0].lower()
            if not (self._english.is_ordinary(word) or self._english.is_listed(word) or word in self.people):
                yield Span(*match.span(), ID)

    def _is_version(self, label: str, span: Span) -> bool:
        """Return whether a code in a label is more like `gpt-4o-2024-08-06` than an order's number."""
        code = label[span.start : span.end]
        is_readable = VERSION.fullmatch(code) and not LONG_NUMBER.search(code)
        return bool(span.kind == ID and is_readable and code.casefold() not in self._values)

    def _is_user_name(self, cell: str) -> bool:
        """Return whether a person's cell is like `kim_84`, and not like `spk_0`."""
        return bool(USER_NAME.fullmatch(cell)) and not all(map(self.people.is_role, WORD.findall(cell)))

    def _is_value(self, cell: str) -> bool:
        """Return whether a cell is more than a word such as `none`, or the `N/A` of an empty one."""
        if any(map(str.isdigit, cell)):
            return True
        return len(cell) > 3 and not self._english.is_everyday(cell.lower()) and not self.people.is_role(cell)


def _hidden(text: str, spans: list[Span]) -> str:
    return replaced(text, spans, lambda found, kind: HIDDEN * len(found))


def _covers(spans: list[Span], cell: str) -> bool:
    return len(spans) == 1 and spans[0].end - spans[0].start >= len(cell.lstrip("#"))
