"""Finds names in other languages, where a word that is in no English dictionary is no sign of one."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator

import regex

from toda_hf.data.languages import ENGLISH, SAMPLE_TURNS, language_shares
from toda_hf.data.masking.english import English
from toda_hf.data.masking.shapes import NAME, Span
from toda_hf.data.words import UNSPACED, count_words

# In these scripts a name or a number has words or endings right beside it, and a name has no capital.
JOINED = regex.compile(rf"[{UNSPACED}\p{{Hangul}}]+")
JOINED_OR_STOP = regex.compile(rf"{JOINED.pattern}|[\u3001\u3002\u300c\u300d\uff01\uff0c\uff1a\uff1b\uff1f]")
WIDE_DASH = re.compile(r"(?<=\d)\u30fc(?=\d)")
LETTERS = re.compile(r"[^\W\d_]{2,}")
PREVIOUS_WORD = re.compile(r"(\w+)[ -]\Z")
BEFORE_NAME = re.compile(
    r"\b(?:herrn?|frau|hei(?:ß|ss)e|name ist|monsieur|madame|mme|m.appelle|nom est|se[ñn]h?ora?|sra?|me llamo"
    r"|nombre es|me chamo|nome [éè]|signora?|mi chiamo|meneer|mevrouw|dhr|naam is|ik heet|pani?"
    r"|mrs?|ms|dr)[.:]? \Z",
    re.IGNORECASE,
)
MIN_STRANGE_WORDS, MIN_STRANGE_SHARE = 2, 0.4  # of a text
MIN_FOREIGN_SHARE, MOSTLY = 0.05, 0.3  # of a log
MIN_WORDS = 30
FEW_USES = 3
GERMAN_YOU = "sie"  # which is on a list of first names
MAX_NAME_CHARACTERS = 16
LIMITS = "Masking is made for English. In other languages, it misses more names, and leaves street addresses."
JOINED_LIMIT = " In Chinese, Japanese, Korean and Thai, it finds only the names that the log's columns give."


def with_shapes_apart(text: str) -> str:
    """Return a text of the same length, in which no Chinese or like word touches a number or an address."""

    def blanked(run: regex.Match[str]) -> str:
        is_in_address = text.startswith("@", run.end()) or text.endswith(("/", "="), 0, run.start())
        return run[0] if is_in_address else "`" * len(run[0])

    return text if text.isascii() else JOINED_OR_STOP.sub(blanked, text := WIDE_DASH.sub("-", text))


class OtherLanguages:
    """What one run's logs have of other languages than English.

    Until `finish`, any text that looks foreign is taken to be so. In an English log it is then more likely a
    list of names.
    """

    def __init__(self, english: English) -> None:
        self._english = english
        self._is_english_log = False
        self._sample: dict[str, None] = {}
        self._words = self._foreign_words = 0
        self._uses: Counter[str] = Counter()  # in foreign texts, as are the next two
        self._with_sign: Counter[str] = Counter()
        self._in_lower_case: Counter[str] = Counter()
        self._has_joined_script = False
        self._joined_names: set[str] = set()

    def __contains__(self, text: str) -> bool:
        """Return whether the rules for English would take ordinary words of this text for names."""
        if self._is_english_log:
            return False
        if self._foreign_words <= MOSTLY * max(self._words, MIN_WORDS):
            return self._looks_foreign(text)
        words = LETTERS.findall(text)  # in such a log, so is any text that is not plainly English
        return len(words) < 3 or len(self._strange(words)) > len(words) / 4

    def note_text(self, text: str) -> None:
        """Keep a text that looks foreign, to tell its language by."""
        if len(self._sample) < SAMPLE_TURNS:
            self._sample[text] = None

    def note_turn(self, text: str) -> None:
        """Count a turn's words, and how it writes them if it is foreign."""
        size = count_words(text)
        self._words += size
        self._has_joined_script |= not text.isascii() and any(len(run) > 1 for run in JOINED.findall(text))
        if text in self:
            self._foreign_words += size * self._looks_foreign(text)
            for word in LETTERS.finditer(text):
                lower = word[0].casefold()
                self._uses[lower] += 1
                self._in_lower_case[lower] += word[0].islower()
                self._with_sign[lower] += _is_capital(word[0]) and self._has_sign(word)

    def remember(self, name: str) -> None:
        """Mask this name from now on, also where no space parts it from its neighbours."""
        self._joined_names.update(run for run in JOINED.findall(name) if 1 < len(run) <= MAX_NAME_CHARACTERS)

    def finish(self) -> list[str]:
        """Warn of what masking misses in these logs, and return the texts that are English after all."""
        shares = language_shares(self._sample)
        is_foreign = sum(share for code, share in shares.items() if code != ENGLISH) > 0.5
        self._is_english_log = not is_foreign or self._foreign_words < MIN_FOREIGN_SHARE * self._words
        if self._has_joined_script or not self._is_english_log:
            warnings.warn(LIMITS + JOINED_LIMIT * self._has_joined_script, stacklevel=2)
        return list(self._sample) if self._is_english_log else []

    def is_name(self, word: re.Match[str], is_known: bool, follows_name: bool) -> bool:
        """Return whether a word of a foreign text is a name. `is_known` if it was taken for one elsewhere."""
        lower = word[0].casefold()
        uses = self._uses[lower]
        if _is_capital(word[0]) and BEFORE_NAME.search(_before(word)):
            return True
        is_usual_name = len(lower) > 3 and self._english.is_usual_name(
            lower
        )  # `ben` and `dan` are Dutch words
        if lower == GERMAN_YOU or (2 * self._in_lower_case[lower] > max(uses, 2) and not is_usual_name):
            return False
        # German nouns have capitals too, and each would spread once it had stood after a name.
        is_usually_name = uses <= FEW_USES or FEW_USES * self._with_sign[lower] >= uses
        if is_usually_name and ((is_known and len(lower) > 2) or (follows_name and _is_capital(word[0]))):
            return True
        return self._has_sign(word) if _is_capital(word[0]) else is_usual_name

    def joined_names(self, text: str) -> Iterator[Span]:
        """Give the remembered names in a text's unspaced runs, the longest at each place."""
        for run in JOINED.finditer(text) if self._joined_names else ():
            start = run.start()
            while start < run.end():
                ends = range(min(run.end(), start + MAX_NAME_CHARACTERS), start + 1, -1)
                if end := next((end for end in ends if text[start:end] in self._joined_names), None):
                    yield Span(start, end, NAME)
                start = end or start + 1

    def _has_sign(self, word: re.Match[str]) -> bool:
        """Return whether a word is a first name, follows one or a title, or is a surname on its own."""
        before, lower = _before(word), word[0].casefold()
        previous = PREVIOUS_WORD.search(before)
        return (
            any(map(self._is_first_name, [word[0], *(previous.groups() if previous else ())]))
            or bool(BEFORE_NAME.search(before))
            or (word[0] == word.string.strip(" .!") and self._english.is_listed(lower))
        )

    def _is_first_name(self, word: str) -> bool:
        english, lower = self._english, word.casefold()
        is_listed = english.is_first_name(lower) and not english.is_everyday(lower)
        return is_listed and len(word) > 2 and lower != GERMAN_YOU and _is_capital(word)

    def _strange(self, words: list[str]) -> list[str]:
        return [word for word in words if not self._english.is_ordinary(word.casefold())]

    def _looks_foreign(self, text: str) -> bool:
        words = LETTERS.findall(text)
        strange = self._strange(words)
        return (
            " " in text
            and len(strange) >= max(MIN_STRANGE_WORDS, MIN_STRANGE_SHARE * len(words))
            and any(word.islower() and not self._english.is_listed(word) for word in strange)
        )


def _is_capital(word: str) -> bool:
    return word[0].isupper() and not word.isupper()


def _before(word: re.Match[str]) -> str:
    return word.string[max(0, word.start() - 30) : word.start()]
