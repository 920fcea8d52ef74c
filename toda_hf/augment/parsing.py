"""Splits a sentence into the fragments under the root of its dependency parse (Şahin and Steedman 2018)."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from toda_hf.augment.method import DialogueRows
from toda_hf.augment.rewriting import Rewriting
from toda_hf.data.errors import TodaError, first_line

if TYPE_CHECKING:  # spaCy is optional
    from spacy.tokens import Span, Token

# Subjects, objects and obliques, in the labels of spaCy's English models and of Universal Dependencies.
MOVABLE = "nsubj nsubjpass dobj obj iobj dative attr acomp prep obl npadvmod xcomp advcl"
CANDIDATES = 6


class Sentence(NamedTuple):
    """The tokens of a sentence, grouped into the parts that may move and those that may not."""

    opening: list[Token]  # tokens that stay in front, as "Yes,"
    root: list[Token]  # with all that is not a fragment: auxiliaries, negation, further clauses
    fragments: list[list[Token]]
    closing: list[Token]  # the last punctuation


class ParseRewriting(Rewriting):
    """The base of the methods that rearrange the fragments of a spaCy parse."""

    default_models = ("en_core_web_sm",)

    def __init__(self, corpus: Sequence[DialogueRows], models: Sequence[str]) -> None:
        super().__init__(corpus, models)
        try:
            import spacy
        except ImportError as error:
            raise TodaError(
                "Crop and rotate need spaCy. Run: pip install 'toda-hf[parse]' && "
                f"python -m spacy download {self.default_models[0]}"
            ) from error
        try:
            self._parser = spacy.load(self.models[0], exclude=["ner", "lemmatizer"])
        except OSError as error:
            raise TodaError(
                f"Cannot load spaCy's model ({first_line(error)[:60]}). "
                f"Run: python -m spacy download {self.models[0]}"
            ) from error

    def rearranged(self, sentence: Sentence, rng: random.Random) -> list[Token] | None:
        """Return the new tokens between the opening and the closing, or None if too few can move."""
        raise NotImplementedError

    def rewrites(self, texts: list[str], rng: random.Random) -> Iterator[list[str]]:
        for document in self._parser.pipe(" ".join(text.split()) for text in texts):
            sentences = [(span, _split(span)) for span in document.sents]
            yield [
                " ".join(self._reword(span, sentence, rng) for span, sentence in sentences)
                for _ in range(CANDIDATES)
            ]

    def _reword(self, span: Span, sentence: Sentence, rng: random.Random) -> str:
        middle = self.rearranged(sentence, rng)
        if middle is None:
            return span.text
        text, previous = "", None
        for token in (*sentence.opening, *middle, *sentence.closing):
            is_glued = token.i > span.start and not token.nbor(-1).whitespace_
            stays_glued = is_glued and (
                token.is_punct or (previous is not None and previous.i + 1 == token.i)
            )
            text += " " * (previous is not None and not stays_glued) + token.text
            previous = token
        return text


def _split(span: Span) -> Sentence:
    tokens = list(span)
    start = next((at for at, token in enumerate(tokens) if token.dep_ not in ("intj", "punct")), 0)
    end = max((at + 1 for at, token in enumerate(tokens) if not token.is_punct), default=len(tokens))
    middle = tokens[start:end]

    def is_whole(fragment: list[Token]) -> bool:
        """Return whether a fragment can move alone. The "I" of "I'd" cannot, nor a question's "what"."""
        following = span.doc[fragment[-1].i + 1 : fragment[-1].i + 2].text
        return not following.startswith(("'", "\u2019")) and not fragment[0].tag_.startswith("W")

    subtrees = (
        [t for t in child.subtree if t in middle]
        for child in span.root.children
        if child.dep_ in MOVABLE.split()
    )
    fragments = [fragment for fragment in subtrees if fragment and is_whole(fragment)]
    root = [token for token in middle if not any(token in fragment for fragment in fragments)]
    return Sentence(tokens[:start], root, fragments, tokens[end:])
