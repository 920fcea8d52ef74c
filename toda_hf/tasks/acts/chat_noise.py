"""Makes a corpus's dialogue more like a real chat, keeping its labels true.

The corpora are tidy, keep to a few topics, alternate strictly, and show some acts in one style only. A model
learns all of that as if it were part of the acts, unless training varies it.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import Any

from toda_hf.data.labels import SYSTEM, USER
from toda_hf.tasks.acts import spelling_noise as spelling
from toda_hf.tasks.acts import stock_turns as stock
from toda_hf.tasks.acts.examples import Dialogue, LabelledTurn

GREETING_ACTS = {USER: "user-hi", SYSTEM: "sys-hi"}
GREETED = re.compile(rf"{stock.GREETINGS}\b", re.IGNORECASE)
FILLERS = {USER: stock.USER_FILLERS, SYSTEM: stock.SYSTEM_FILLERS}
ANSWER = re.compile(r"(yes|no)\b", re.IGNORECASE)
# Vocabularies run from frequent words to rare ones. The first are function words, not topics.
TOPIC_WORDS = slice(300, 12_000)


def topic_words(tokenizer: Any, ranks: slice = TOPIC_WORDS) -> list[str]:
    pieces = (tokenizer.decode([index]).strip() for index in range(len(tokenizer)))
    words = [piece for piece in pieces if piece.isascii() and piece.isalpha() and len(piece) > 3]
    return words[ranks] or words or ["thing"]


class ChatNoise:
    """
    Args:
        strength: Scales every change's chance; 1 is what the bundled model has.
        dialogues: The training dialogues, which lend their turns of `rare_acts` to each other.
        vocabulary: Words on any topic.
    """

    def __init__(
        self, strength: float, dialogues: Sequence[Dialogue], rare_acts: Sequence[str], vocabulary: list[str]
    ) -> None:
        self.strength = strength
        self.vocabulary = vocabulary
        user_turns = [turn for dialogue in dialogues for turn in dialogue if turn.speaker == USER]
        pools = [{turn.text: turn for turn in user_turns if act in turn.labels} for act in rare_acts]
        self.rare_turns = [list(pool.values()) for pool in pools if pool]
        self.learnt = {label for dialogue in dialogues for turn in dialogue for label in turn.labels}

    def __call__(self, dialogue: Dialogue, rng: random.Random) -> Dialogue:
        def happens(chance: float) -> bool:
            return rng.random() < chance * self.strength

        turns = [self._label_greeting(turn) for turn in dialogue]
        if happens(0.3):
            turns[1:] = [_shorten_answer(turn, question) for question, turn in pairwise(turns)]
        if happens(0.25):
            turns = self._change_topic(turns, rng)
        if happens(0.25):
            turns = self._add_stock_exchange(turns, rng)
        if happens(0.3):
            turns = self._add_stock_reply(turns, rng)
        if self.rare_turns and happens(0.25):
            turns = self._graft(turns, rng)
        if happens(0.1):
            turns = turns[rng.randrange(len(turns)) :]
        elif happens(0.3):
            turns = self._greet(turns, rng)
        if len(turns) > 2 and happens(0.15):
            del turns[rng.randrange(1, len(turns))]

        careless = {USER: happens(0.3), SYSTEM: happens(0.1)}
        for position, turn in enumerate(turns):
            text = turn.text
            if happens(0.03) and turn.speaker in FILLERS:
                text = f"{stock.fill(FILLERS[turn.speaker], self.vocabulary, rng)} {text}"
            if turn.speaker == USER and happens(0.6 if careless[USER] else 0.02):
                text = spelling.use_slang(text, rng)
            if happens(0.15 if careless.get(turn.speaker) else 0.01):
                text = spelling.mistype(text, rng)
            if careless.get(turn.speaker):
                text = spelling.drop_punctuation(text, rng)
            elif text[-1].isalnum() and happens(0.3):
                text = spelling.add_punctuation(text, turn.labels, rng)
            turns[position] = replace(turn, text=text)
        return turns

    def _label_greeting(self, turn: LabelledTurn) -> LabelledTurn:
        """A turn that opens with a greeting has that act, though its corpus may not label greetings."""
        act = GREETING_ACTS.get(turn.speaker, "")
        if 0 < turn.weights.get(act, 0) < 1 and GREETED.match(turn.text):
            return _with_act(turn, act)
        return turn

    def _change_topic(self, turns: Dialogue, rng: random.Random) -> Dialogue:
        """Put other words in place of slots' names and values, so that acts are learnt from form."""
        slots = " ".join(part for turn in turns for pair in turn.values for part in pair)
        topical = sorted(set(spelling.WORD.findall(slots.lower())))
        swaps = {word: rng.choice(self.vocabulary) for word in topical if rng.random() < 0.6}
        return [replace(turn, text=spelling.swap_words(turn.text, swaps)) for turn in turns]

    def _graft(self, turns: Dialogue, rng: random.Random) -> Dialogue:
        """Answer one system turn with a rare act from another dialogue; the system then says it again."""
        places = [position for position, turn in enumerate(turns) if turn.speaker == SYSTEM]
        if not places:
            return turns
        at = rng.choice(places)
        graft = [rng.choice(rng.choice(self.rare_turns))]
        if rng.random() < 0.5:
            graft = self._change_topic(graft, rng)
        return [*turns[: at + 1], *graft, replace(turns[at], weights={}), *turns[at + 1 :]]

    def _add_stock_exchange(self, turns: Dialogue, rng: random.Random) -> Dialogue:
        """Put a user's trouble or question, and an answer, at the opening or after a system turn."""
        exchange = []
        for speaker, frames in ((USER, stock.USER_FRAMES), (SYSTEM, stock.SYSTEM_FRAMES)):
            act, frame = rng.choice([(act, frame) for act in frames for frame in frames[act]])
            exchange += self._stock_turn(turns, speaker, act, frame, rng)
        if len(exchange) < 2:
            return turns
        places = [position for position, turn in enumerate(turns) if turn.speaker == SYSTEM]
        if rng.random() < 0.6:
            return [*exchange, *turns]
        at = rng.choice(places)
        return [*turns[: at + 1], *exchange, replace(turns[at], weights={}), *turns[at + 1 :]]

    def _add_stock_reply(self, turns: Dialogue, rng: random.Random) -> Dialogue:
        """Refuse one of the dialogue's offers, or put a stock prompt and a reply before a system turn."""
        places = [position for position, turn in enumerate(turns) if turn.speaker == SYSTEM]
        offers = [position for position in places if "sys-offer" in turns[position].labels]
        if offers and rng.random() < 0.3:
            at = rng.choice(offers)
            refusal = self._stock_turn(turns, USER, *rng.choice(list(stock.REFUSALS.items())), rng)
            return [*turns[: at + 1], *refusal, replace(turns[at], weights={}), *turns[at + 1 :]]
        acts, (frame, replies) = rng.choice(list(stock.PROMPTS.items()))
        exchange = self._stock_turn(turns, SYSTEM, acts, frame, rng)
        exchange += self._stock_turn(turns, USER, *rng.choice(list(replies.items())), rng)
        if len(exchange) < 2:
            return turns
        at = rng.choice(places)
        return [*turns[:at], *exchange, *turns[at:]]

    def _stock_turn(
        self, turns: Dialogue, speaker: str, acts: str, frame: str, rng: random.Random
    ) -> Dialogue:
        """One turn to put in this dialogue, or none if the speaker or one of the acts is not being learnt."""
        weights = next((turn.weights for turn in turns if turn.speaker == speaker and turn.weights), None)
        if weights is None or not self.learnt.issuperset(acts.split()):
            return []
        turn = LabelledTurn(speaker, stock.fill(frame, self.vocabulary, rng), frozenset(), weights)
        return [reduce(_with_act, acts.split(), turn)]

    def _greet(self, turns: Dialogue, rng: random.Random) -> Dialogue:
        """Open with a greeting from either side or both, alone or at the head of a first turn."""
        if not self.learnt.issuperset(GREETING_ACTS.values()):
            return turns
        turns = list(turns)
        for speaker in rng.sample([USER, SYSTEM], rng.choice((1, 2))):
            at = next((position for position, turn in enumerate(turns) if turn.speaker == speaker), None)
            if at is None or GREETED.match(turns[at].text):
                continue
            act, first = GREETING_ACTS[speaker], turns[at]
            greeting = stock.fill(stock.GREETINGS, self.vocabulary, rng) + rng.choice((",", ".", "!", ""))
            if rng.random() < 0.5:
                turns[at] = _with_act(replace(first, text=f"{greeting} {first.text}"), act)
                continue
            if speaker == SYSTEM:
                greeting = stock.fill(f"{greeting} {stock.WELCOME}", self.vocabulary, rng)
            turns.insert(0, _with_act(LabelledTurn(speaker, greeting, frozenset(), first.weights), act))
        return turns


def _shorten_answer(turn: LabelledTurn, question: LabelledTurn) -> LabelledTurn:
    """Cut an answer down to its "yes" or "no" where that says it all, so that the question must decide."""
    answer = ANSWER.match(turn.text)
    if answer and turn.labels in ({"affirm"}, {"ack"}, {"user-negate"}):
        return replace(turn, text=answer[0])
    if turn.labels == {"inform"} and len(turn.values) == 1 and "request" in question.labels:
        slot, value = turn.values[0]
        if ANSWER.fullmatch(value) and slot.split("-")[-1] in question.text.lower():
            return replace(turn, text=value)
    return turn


def _with_act(turn: LabelledTurn, act: str) -> LabelledTurn:
    return replace(turn, labels=turn.labels | {act}, weights={**turn.weights, act: 1.0})
