"""Finds people's names in text, word by word, and remembers them for the rest of the log."""

import re
from collections import Counter
from collections.abc import Iterator

from toda_hf.data.masking.english import English
from toda_hf.data.masking.foreign import OtherLanguages
from toda_hf.data.masking.keys import Holds
from toda_hf.data.names import plain_set, usual_role

# `O'Brien` is one word. `Ann's` and `Ann-Marie` are two, and so is `ann_lee`.
WORD = re.compile(r"(?:\b[OoDd]['\u2019](?=[^\W\d_]{3}))?[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
CONTRACTION = re.compile(r"\w{1,8}['\u2019]t\b|(?<=\w['\u2019])(?:ve|re|ll)\b", re.IGNORECASE)
STATES_NAME = re.compile(
    r"(?:\b(?:my|his|her|first|last|full|sur|the)\s?name(?:\W{1,2}(?:is|s)\b)?|(?:\b|first_|last_|full_)name['\"]?\s?[:=]"
    r"|\A\W*name(?: is)?"
    r"|\b(?:mr|mrs|ms|mx|dr|prof)\b)[\s:.,*'\"-]{1,5}\Z",
    re.IGNORECASE,
)
GREETS = re.compile(
    r"(?:\b(?:i\W?m|i am|this is|it\W?s|hi|hello|hey|dear|thanks|thank you|bye|goodbye|morning|afternoon"
    r"|evening|regards|sincerely|cheers|sorry|welcome|care|through to"
    r"|(?:speaking|chatting|spoke) (?:with|to))[\s,]{1,4}"
    r"|(?:\^|[\s.!][-~/] ?))\Z",  # the marks with which agents sign
    re.IGNORECASE,
)
STARTS_SENTENCE = re.compile(r"(?:\A|[.!?\n])\W*\Z")
FOLLOWS_NAME = re.compile(r" (?:here|speaking|has joined|joined|has left)\b")
ASKS_NAME = re.compile(r"\b(?:your|his|her|their|full|first|last|what|whose) (?:\w+ )?(?:sur)?name\b", re.I)
BETWEEN_NAMES = re.compile(
    r"[ _-]| [A-Z]\.? | (?:van|von|de|der|den|da|di|del|van der|van den|de la|bin|al) "
)
AFTER_ARTICLE = re.compile(r"\b(?:an?|the|some|any) (\w+)")
NOBODY = plain_set("speaker spk participant channel ch team unknown anonymous default none null true false")
THING_SHARE = 0.15
MAX_ANSWER_CHARACTERS = 120
SPACY_CHARACTERS, SPACY_BATCH = 5000, 500


class People:
    """The names in one run's logs."""

    def __init__(self, english: English, foreign: OtherLanguages) -> None:
        self._english, self._foreign = english, foreign
        self._known: dict[str, None] = {}
        self._certain: set[str] = set()  # the known names that a field of the log gives
        self._answers: set[str] = set()  # to questions that ask for a name
        self._uses: Counter[str] = Counter()
        self._after_article: Counter[str] = Counter()
        self._for_spacy: dict[str, None] = {}

    def __contains__(self, word: str) -> bool:
        return word.casefold() in self._known

    def words_in(self, text: str, holds: Holds) -> Iterator[re.Match[str]]:
        """Give the words of a text that are names."""
        english, end = self._english, -1
        is_person = holds in (Holds.NAME, Holds.SPEAKER, Holds.PERSON) or (
            holds is Holds.TITLE
            and all(english.may_be_name(word.casefold()) for word in text.split())
            and text.istitle()
        )
        is_foreign = text in self._foreign
        for match in WORD.finditer(text):
            word = match[0].casefold()
            if (len(word) < 2 and word.isascii()) or CONTRACTION.match(text, match.start()):
                continue
            follows_name = end >= 0 and bool(BETWEEN_NAMES.fullmatch(text, end, match.start()))
            if is_person:
                is_name = self._names_person(match[0], holds, follows_name)
            elif is_foreign:
                is_given = word in self._certain and not english.is_function_word(word)
                is_name = is_given or self._foreign.is_name(match, word in self._known, follows_name)
            elif holds is Holds.KEY and " " not in text:
                is_name = word in self._known and (text.istitle() or not english.is_ordinary(word))
            elif holds is not Holds.TEXT and match[0].islower() and english.is_ordinary(word):
                is_name = self._is_in_label(match, holds, follows_name)
            else:
                is_name = self._is_name(match, follows_name)
            if is_name:
                end = match.end()
                yield match

    def is_role(self, word: str) -> bool:
        """Return whether a word in a name's place is none, as `agent` and `unknown` are."""
        return word.casefold() in NOBODY or usual_role(word) is not None

    def remember(self, name: str, is_certain: bool = False) -> None:
        """Mask this word from now on, wherever it is not an ordinary word in lower case."""
        self._known[name.casefold()] = None
        if is_certain:
            self._certain.add(name.casefold())

    def remember_mailbox(self, mailbox: str) -> None:
        """Remember the names in what stands before an email's `@`."""
        for word in WORD.findall(mailbox.casefold()):
            if len(word) > 3 and not self._english.is_ordinary(word):
                self.remember(word)

    def note_turn(self, text: str, previous: str) -> None:
        """Count how a turn uses its words, and expect a name in it if the turn before asks for one."""
        self._foreign.note_turn(text)
        self._uses.update(WORD.findall(text.casefold()))
        self._after_article.update(AFTER_ARTICLE.findall(text.casefold()))
        if len(text) <= MAX_ANSWER_CHARACTERS and ASKS_NAME.search(previous):
            self._answers.add(text)

    def ask_spacy(self, text: str) -> None:
        """Queue a text for spaCy, unless it has no word that could be a new name."""
        for start in range(0, len(text), SPACY_CHARACTERS):
            piece = text[start : start + SPACY_CHARACTERS]
            if any(map(self._is_open_question, WORD.findall(piece))):
                self._for_spacy[piece] = None
        if len(self._for_spacy) >= SPACY_BATCH:
            self._run_spacy()

    def finish(self) -> list[str]:
        """Return every name that has been learned, in lower case."""
        self._run_spacy()
        return list(self._known)

    def _run_spacy(self) -> None:
        for names in self._english.people_in(self._for_spacy):
            for words in filter(self._is_credible, map(WORD.findall, names)):
                self._known |= dict.fromkeys(map(str.casefold, words))
        self._for_spacy.clear()

    def _names_person(self, word: str, holds: Holds, follows_name: bool) -> bool:
        """Return whether a word is a name, in a cell that stands for somebody."""
        english, lower = self._english, word.casefold()
        if self.is_role(word):
            return False
        if holds is Holds.NAME or lower in self._certain or self._needs_no_sign(word):
            return True
        if english.is_first_name(lower) or not english.is_ordinary(lower):
            return True
        if word[0].isupper():
            return (
                follows_name
                or english.is_listed(lower)
                or (holds is Holds.SPEAKER and not english.is_everyday(lower))
            )
        return follows_name and english.is_listed(lower)

    def _is_in_label(self, match: re.Match[str], holds: Holds, follows_name: bool) -> bool:
        """Return whether an ordinary word in a cell is a name, as in `mark_baker` if the log has him."""
        if match[0] in self._certain and self._english.is_listed(match[0]):
            return True
        return holds not in (Holds.CATEGORY, Holds.MEASURE) and self._is_name(match, follows_name)

    def _is_name(self, match: re.Match[str], follows_name: bool) -> bool:
        """Return whether a word in a sentence is a name."""
        english, word = self._english, match[0].casefold()
        if english.is_usual_name(word) or self._needs_no_sign(match[0]):
            return True
        is_capital = match[0][0].isupper() and not match[0].isupper()
        if is_capital and word in self._known and english.is_function_word(word):  # such as `Will`
            return (
                follows_name
                or not STARTS_SENTENCE.search(_before(match))
                or self._has_sign(match, True, False)
            )
        return (is_capital or english.may_be_name(word)) and self._has_sign(match, is_capital, follows_name)

    def _needs_no_sign(self, word: str) -> bool:
        english, lower = self._english, word.casefold()
        if english.is_function_word(lower) or (self._is_thing(lower) and lower not in self._certain):
            return False
        if lower in self._known:
            return word[0].isupper() or not english.is_ordinary(lower)
        return english.is_rare_name(lower) and (len(word) > 3 or word.istitle())

    def _is_thing(self, word: str) -> bool:
        """Return whether the log often says `a` or `the` before this word, as it does before a product."""
        return self._after_article[word] >= max(2, THING_SHARE * self._uses[word])

    def _is_open_question(self, word: str) -> bool:
        lower = word.casefold()
        return word[0].isupper() and lower not in self._known and self._english.may_be_name(lower)

    def _is_credible(self, words: list[str]) -> bool:
        """Return whether to believe spaCy, which also takes products and headings for people."""
        english, lowered = self._english, [word.casefold() for word in words]
        if not words or not all(word[0].isupper() and word[-1].islower() for word in words):
            return False
        if len(words) == 1 and (english.is_everyday(lowered[0]) or not english.is_listed(lowered[0])):
            return False
        starts_well = english.is_first_name(lowered[0]) or not english.is_ordinary(lowered[0])
        return starts_well and all(map(english.may_be_name, lowered))

    def _has_sign(self, match: re.Match[str], is_capital: bool, follows_name: bool) -> bool:
        """Return whether what stands around a word makes it a name."""
        english, word, text = self._english, match[0].casefold(), match.string
        before = _before(match)
        may_be = english.may_be_name(word) or (is_capital and english.is_first_name(word))
        if STATES_NAME.search(before):
            return may_be or not english.is_function_word(word)
        if follows_name:
            is_last = not text[match.end() : match.end() + 2].strip(" \n").isalpha()
            return may_be and (is_capital or is_last or not english.is_everyday(word))
        if not may_be or self._is_thing(word):
            return False
        is_unknown = not english.is_ordinary(word)
        if text in self._answers:
            is_alone = len(WORD.findall(text[:MAX_ANSWER_CHARACTERS])) <= 3
            return is_unknown or (is_alone and (is_capital or english.is_first_name(word)))
        if GREETS.search(before) or FOLLOWS_NAME.match(text, match.end()):
            if is_capital:
                return is_unknown or english.is_first_name(word) or not english.is_everyday(word)
            return english.is_first_name(word) and not english.is_everyday(word)
        if text.strip(" .!") == match[0]:
            return english.is_listed(word) and not english.is_everyday(word)
        return self._is_before_surname(match, is_capital)

    def _is_before_surname(self, match: re.Match[str], is_capital: bool) -> bool:
        following = WORD.match(match.string, match.end() + 1)
        if not following or match.string[match.end()] != " " or following[0][0].isupper() != is_capital:
            return False
        english, word, surname = self._english, match[0].casefold(), following[0].casefold()
        if english.is_function_word(word) or english.is_everyday(surname):
            return False
        if english.is_usual_name(surname) or self._needs_no_sign(following[0]):
            return english.is_first_name(word) or not english.is_ordinary(word)
        return is_capital and english.is_first_name(word) and english.is_listed(surname)


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 30) : match.start()]
