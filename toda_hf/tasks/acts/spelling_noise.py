"""Respells a corpus's turn as people type in a chat. Its acts stay what they were."""

import random
import re
from collections.abc import Mapping

SLANG = {
    "yes": "yeah, yep, yup, ya, yea, yeh, yess, y",
    "thank you": "thx, ty, cheers, ta, thanx, thank u, tysm, thnx, much appreciated",
    "thanks": "thx, ty, cheers, ta, thanx, tysm, thks, many thanks",
    "goodbye": "bye, cya, see ya, bye bye, byee, gtg, ttyl, take care, gotta go",
    "good bye": "bye, cya, see ya, see you, byee, gtg, ttyl, talk later, have a good one",
    "okay": "ok, k, kk, okie, alright, got it, i see",
    "ok": "okay, k, kk, okey, alright, got it, gotcha",
    "great": "cool, sweet, awesome, brill, gr8",
    "please": "pls, plz",
    "you": "u, ya",
    "your": "ur",
    "are": "r",
    "what": "wat, wut",
    "want to": "wanna",
    "going to": "gonna",
    "would like": "want, need",
    "give me": "gimme",
    "tomorrow": "tmrw, tmr",
    "something": "smth",
    "people": "ppl",
    "about": "abt",
    "repeat that": "say that again, say again, rephrase that, run that by me again",
    "start over": "start again, restart, begin again, start from scratch, go back to the beginning",
}
SLANG_WORD = re.compile(rf"\b({'|'.join(SLANG)})\b(?!')", re.IGNORECASE)
# "No" is slang's to change only as an answer, not in "no parking".
ANSWER_NO = re.compile(r"^no\b(?=\s*([,.!]|$|thank|that|i\b))", re.IGNORECASE)
SLANG_NO = "nope, nah, naw, nah mate, no way, not really, n"
PUNCTUATION = re.compile(r"\s*[.,!?;]+(?=\s|$)")
WORD = re.compile(r"[A-Za-z]{4,}")
QUESTIONS = {"request", "user-confirm", "repeat", "reqalts"}


def pick(choices: str, rng: random.Random) -> str:
    return rng.choice(choices.split(", "))


def use_slang(text: str, rng: random.Random) -> str:
    def respell(match: re.Match[str]) -> str:
        return pick(SLANG[match[0].lower()], rng) if rng.random() < 0.6 else match[0]

    return ANSWER_NO.sub(pick(SLANG_NO, rng), SLANG_WORD.sub(respell, text))


def drop_punctuation(text: str, rng: random.Random) -> str:
    text = text.lower().replace(" n't", "n't").replace(" '", "'")  # MultiWOZ writes "do n't" and "I 'm"
    if rng.random() < 0.6:
        text = text.replace("'", "")
    return PUNCTUATION.sub("", text) or text


def add_punctuation(text: str, labels: frozenset[str], rng: random.Random) -> str:
    """DSTC is transcribed speech, with none. Some acts are in no other corpus, and must not hang on that."""
    marks = ("?", "?", "??") if labels & QUESTIONS else (".", ".", "!", "...")
    return text[:1].upper() + PUNCTUATION.sub("", text[1:]) + rng.choice(marks)


def mistype(text: str, rng: random.Random) -> str:
    """Drop, double or swap a letter in one word."""
    words = list(WORD.finditer(text))
    if not words:
        return text
    word = rng.choice(words)
    at = rng.randrange(word.start() + 1, word.end() - 1)
    first, second = text[at], text[at + 1]
    return text[:at] + rng.choice((second, first + first + second, second + first)) + text[at + 2 :]


def swap_words(text: str, swaps: Mapping[str, str]) -> str:
    return WORD.sub(lambda word: swaps.get(word[0].lower(), word[0]), text)
