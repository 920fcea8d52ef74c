"""Tells the languages of a log, from a sample of its turns."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from toda_hf.data.dialogue import Dialogue, Turn

Item = TypeVar("Item")

ENGLISH = "en"
SAMPLE_TURNS, TURN_CHARACTERS = 300, 300
MIN_BYTES = 200  # about forty English words, or seventy Chinese characters
MIN_PROBABILITY = 0.9
MIN_SHARE = 0.05  # wrong guesses at short turns scatter over many languages, and stay below this
# Links, addresses, numbers, codes and placeholders. Being ASCII, it stops at the words of an unspaced script.
NO_LANGUAGE = re.compile(r"(?<![!-~])[!-~]*?(?:[\d@_/\\=]|[a-z][A-Z]|[A-Z]{2}-[A-Z])[!-~]*")
NAMES = {
    **{"ar": "Arabic", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek", "en": "English"},
    **{"es": "Spanish", "fa": "Persian", "fi": "Finnish", "fr": "French", "hi": "Hindi", "hu": "Hungarian"},
    **{"id": "Indonesian", "it": "Italian", "he": "Hebrew", "ja": "Japanese", "ko": "Korean", "nl": "Dutch"},
    **{"no": "Norwegian", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian"},
    **{
        "sv": "Swedish",
        "th": "Thai",
        "tr": "Turkish",
        "uk": "Ukrainian",
        "vi": "Vietnamese",
        "zh": "Chinese",
    },
}


def sample_of(items: Sequence[Item]) -> Sequence[Item]:
    """Return enough of the items to tell their languages by, and the same ones each time."""
    return items if len(items) <= SAMPLE_TURNS else random.Random(0).sample(items, SAMPLE_TURNS)


def sample_turns(dialogues: Iterable[Dialogue]) -> Sequence[Turn]:
    """Return such a sample of the dialogues' turns."""
    return sample_of([turn for dialogue in dialogues for turn in dialogue.turns])


def language_shares(texts: Iterable[str]) -> dict[str, float]:
    """Return the share of the texts that each main language has, by its ISO 639-1 code and largest first.

    What is unclear counts for no language, and a text that is repeated counts once. Too little text to tell
    by gives nothing.
    """
    distinct = dict.fromkeys(text[:TURN_CHARACTERS] for text in texts)
    worded = [NO_LANGUAGE.sub("", text).encode(errors="ignore").strip() for text in distinct]
    total = sum(map(len, worded))
    if total < MIN_BYTES:
        return {}
    from gcld3 import NNetLanguageIdentifier

    identifier = NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=4 * TURN_CHARACTERS)
    sizes: Counter[str] = Counter()
    for text in filter(None, worded):
        guess = identifier.FindLanguage(text.decode())
        # `zh-Latn` and its like, for a language spelt in Latin letters, are mostly guessed for names.
        if guess.probability >= MIN_PROBABILITY and "-" not in guess.language:
            sizes["he" if guess.language == "iw" else guess.language] += len(text)
    return {code: size / total for code, size in sizes.most_common() if size >= MIN_SHARE * total}


def spell_languages(codes: Sequence[str]) -> str:
    """Return the languages' names as a phrase, such as `German and Korean`."""
    *others, last = (NAMES.get(code, f"the language {code!r}") for code in codes)
    return f"{', '.join(others)} and {last}" if others else last
