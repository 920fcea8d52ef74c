"""What is known about English words and people's names, from spaCy's small model and Faker's lists."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from toda_hf.data.errors import TodaError

MODEL = "en_core_web_sm"
# The first names of these places are masked wherever they stand. Those of the others need a sign beside them
# if the dictionary has them too.
MAIN_LOCALES = "en_US en_GB en_IN"
OTHER_LOCALES = (
    "en en_IE en_KE en_NG en_NZ en_PK cs_CZ da_DK de_DE es_ES es_MX fr_FR it_IT nl_NL pl_PL pt_BR sv_SE tr_TR"
)
# Names that are more often something else in a support chat.
EVERYDAY = """
    amber angel april august autumn bill brandy carol chase crystal daisy dale dawn dean destiny diamond don
    drew earl ebony faith frank gene glen grace grant guy hazel heather holly hunter iris jack jade jasmine
    jay jean joy june lance marc mark mason max melody misty patty penny randy raven ray robin rose sandy
    sherry sue summer victor alexa siri claude gemini visa jan mar san santa los las del versa york india
    america asia
"""
# Words of chats that the dictionary lacks.
CHAT_WORDS = """
    app apps login logout signup username ok okay okey yep yup nope nah hey hai hiya hmm oh ah oops um uh
    lol pls plz thx thanx ty tq im ive id dont cant wont didnt doesnt isnt thats whats its mr mrs ms miss dr
    sir madam mam ssn etc bot chatbot faq url sms gmail paypal whatsapp iphone ipad mastercard amex
    bluetooth
    monday tuesday wednesday thursday friday saturday sunday
"""
ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
    ("ly", ""),
)


class English:
    """Tells names from ordinary words. Every method takes a word in lower case, except `people_in`."""

    def __init__(self) -> None:
        self._model = _load_model()
        tables = self._model.get_pipe("lemmatizer").lookups
        parts = ("noun", "verb", "adj", "adv")
        self._dictionary = {
            word
            for table in map(tables.get_table, ("lemma_index", "lemma_exc"))
            for part in parts
            for word in table[part]
        }
        self._never = {*self._model.Defaults.stop_words, *CHAT_WORDS.split()}
        lorem = import_module("faker.providers.lorem.en_US").Provider
        common = {word for words in (lorem.word_list, *lorem.parts_of_speech.values()) for word in words}
        self._everyday = {*EVERYDAY.split(), *map(str.lower, common)}
        self._usual = _names("first_names", MAIN_LOCALES)
        self._first = self._usual | _names("first_names", OTHER_LOCALES)
        self._listed = self._first | _names("last_names", f"{MAIN_LOCALES} {OTHER_LOCALES}")
        self.is_ordinary = lru_cache(maxsize=100_000)(self._is_ordinary)

    def is_function_word(self, word: str) -> bool:
        """Return whether this is a word such as `the` or `okay`."""
        return word in self._never

    def is_everyday(self, word: str) -> bool:
        """Return whether the word is so common that only a capital or a plain sign makes it a name."""
        return word in self._never or word in self._everyday or word.removesuffix("s") in self._everyday

    def is_first_name(self, word: str) -> bool:
        """Return whether some people are called this, as they are `mark` and `will`."""
        return word in self._first

    def is_listed(self, word: str) -> bool:
        """Return whether the word is a known first name or surname."""
        return word in self._listed

    def is_usual_name(self, word: str) -> bool:
        """Return whether this is a common first name, and seldom anything else."""
        return len(word) > 2 and word in self._usual and not self.is_everyday(word)

    def is_rare_name(self, word: str) -> bool:
        """Return whether this is a listed name that the dictionary lacks."""
        return len(word) > 2 and word in self._listed and not self.is_ordinary(word)

    def may_be_name(self, word: str) -> bool:
        """Return whether the word is a listed name, or is in no dictionary."""
        return (
            len(word) > 1 and word not in self._never and (word in self._listed or not self.is_ordinary(word))
        )

    def people_in(self, texts: Iterable[str]) -> Iterator[list[str]]:
        """Give, for each text, the stretches that spaCy takes for people."""
        for document in self._model.pipe(texts, batch_size=64):
            yield [entity.text for entity in document.ents if entity.label_ == "PERSON"]

    def _is_ordinary(self, word: str) -> bool:
        stems = [word.removesuffix(ending) + rest for ending, rest in ENDINGS if word.endswith(ending)]
        return self.is_everyday(word) or any(form in self._dictionary for form in (word, *stems))


@cache
def load_english() -> English:
    """Return the one `English`, or raise an error that says what to install. Nothing is downloaded."""
    return English()


def _load_model() -> Any:
    download = f"python -m spacy download {MODEL}"
    try:
        import_module("faker")
        import spacy
    except ImportError as error:
        raise TodaError(
            f"Masking needs more packages. Run: pip install 'toda-hf[mask]' && {download}"
        ) from error
    unused = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler"]
    try:
        return spacy.load(MODEL, exclude=unused, disable=["lemmatizer"])
    except OSError as error:
        raise TodaError(f"Masking needs spaCy's English model. Run: {download}") from error


def _names(kind: str, locales: str) -> set[str]:
    providers = (import_module(f"faker.providers.person.{locale}").Provider for locale in locales.split())
    return {name.casefold() for provider in providers for name in getattr(provider, kind)}
