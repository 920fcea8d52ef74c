"""Makes a corpus's dialogue more like a real chat, keeping its labels true.

The corpora are tidy, keep to a few topics, alternate strictly, and show some acts in one style only. A model
learns all of that as if it were part of the acts, unless training varies it.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from toda_hf.data.labels import SYSTEM, USER
from toda_hf.tasks.acts import spelling_noise as spelling
from toda_hf.tasks.acts.examples import Example, WeightedTurn

ANSWER = re.compile(r"(yes|no)\b", re.IGNORECASE)


class ChatNoise:
    """Changes an example at random, each time that it is called.

    Args:
        strength: Scales every change's chance; 1 is what the bundled model has.
        dialogues: The training dialogues, which lend their turns of `rare_acts` to each other.
        vocabulary: Words on any topic.
    """

    def __init__(
        self, strength: float, dialogues: Sequence[Example], rare_acts: Sequence[str], vocabulary: list[str]
    ) -> None:
        self.strength = strength
        self.vocabulary = vocabulary
        user_turns = [turn for dialogue in dialogues for turn in dialogue if turn.speaker == USER]
        pools = [{turn.text: turn for turn in user_turns if act in (turn.labels or ())} for act in rare_acts]
        self.rare_turns = [[replace(turn, outcome=None) for turn in pool.values()] for pool in pools if pool]

    def __call__(self, dialogue: Example, rng: random.Random) -> Example:
        def happens(chance: float) -> bool:
            return rng.random() < chance * self.strength

        turns = list(dialogue)
        if happens(0.3):
            turns[1:] = [_shorten_answer(turn, question) for question, turn in pairwise(turns)]
        if happens(0.25):
            turns = self._change_topic(turns, rng)
        if self.rare_turns and happens(0.25):
            turns = self._graft(turns, rng)
        if happens(0.1):
            turns = turns[rng.randrange(len(turns)) :]
        if len(turns) > 2 and happens(0.15):
            del turns[rng.randrange(1, len(turns))]

        careless = {USER: happens(0.3), SYSTEM: happens(0.1)}
        for position, turn in enumerate(turns):
            text = turn.text
            if turn.speaker == USER and happens(0.6 if careless[USER] else 0.02):
                text = spelling.use_slang(text, rng)
            if happens(0.15 if careless.get(turn.speaker) else 0.01):
                text = spelling.mistype(text, rng)
            if careless.get(turn.speaker):
                text = spelling.drop_punctuation(text, rng)
            elif text[-1].isalnum() and happens(0.3):
                text = spelling.add_punctuation(text, frozenset(turn.labels or ()), rng)
            turns[position] = replace(turn, text=text)
        return turns

    def _change_topic(self, turns: Example, rng: random.Random) -> Example:
        """Put other words in place of slots' names and values, so that acts are learnt from form."""
        slots = " ".join(part for turn in turns for pair in turn.values for part in pair)
        topical = sorted(set(spelling.WORD.findall(slots.lower())))
        swaps = {word: rng.choice(self.vocabulary) for word in topical if rng.random() < 0.6}
        return [replace(turn, text=spelling.swap_words(turn.text, swaps)) for turn in turns]

    def _graft(self, turns: Example, rng: random.Random) -> Example:
        """Answer one system turn with a rare act from another dialogue; the system then says it again."""
        places = [position for position, turn in enumerate(turns) if turn.speaker == SYSTEM]
        if not places:
            return turns
        at = rng.choice(places)
        graft = [rng.choice(rng.choice(self.rare_turns))]
        if rng.random() < 0.5:
            graft = self._change_topic(graft, rng)
        return [*turns[: at + 1], *graft, turns[at].as_context(), *turns[at + 1 :]]


def _shorten_answer(turn: WeightedTurn, question: WeightedTurn) -> WeightedTurn:
    """Cut an answer down to its "yes" or "no" where that says it all, so that the question must decide."""
    answer = ANSWER.match(turn.text)
    if answer and turn.labels in (("affirm",), ("ack",), ("user-negate",)):
        return replace(turn, text=answer[0])
    if turn.labels == ("inform",) and len(turn.values) == 1 and "request" in (question.labels or ()):
        slot, value = turn.values[0]
        if ANSWER.fullmatch(value) and slot.split("-")[-1] in question.text.lower():
            return replace(turn, text=value)
    return turn
