"""Entity replacement: swaps a dialogue's slot values for others, in all of its turns and states."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from toda_hf.augment.mentions import is_copyable, mentions, pairs_of, replace_values
from toda_hf.augment.method import DialogueRows, Method
from toda_hf.models.values import VARIANTS, loose, normalise, words_of

TELLING_LETTERS = 4  # people seldom shorten a name to a word with fewer letters
# If the values seen only once are under this share of a slot's uses, they are often labelling slips.
SLIP_SHARE = 0.1


class EntityReplacement(Method):
    """Swaps a dialogue's slot values for others that the corpus has for the same slots."""

    def __init__(self, corpus: Sequence[DialogueRows], models: Sequence[str]) -> None:
        super().__init__(corpus, models)
        # Only values that are said somewhere as they are labelled, so that no slip of the labels spreads.
        self._values: dict[str, dict[str, str]] = defaultdict(dict)
        self._values_with_word: dict[str, set[str]] = defaultdict(set)
        has_states = any(turn.get("state") for turns in corpus for turn in turns)
        dialogues_with: dict[str, Counter[str]] = defaultdict(Counter)
        for turns in corpus:
            said = {key for _, key in _said(turns)}
            pairs = ((turn.get("state") or {}).items() if has_states else pairs_of(turn) for turn in turns)
            for slot, value in dict.fromkeys(pair for own in pairs for pair in own):
                if loose(value) in said and is_copyable(value):
                    self._values[slot].setdefault(loose(value), value)
                    dialogues_with[slot][loose(value)] += 1
                    for word in _words(value):
                        self._values_with_word[word].add(loose(value))
        for slot, counts in dialogues_with.items():
            lone = [key for key, count in counts.items() if count == 1]
            for key in lone if len(lone) < SLIP_SHARE * counts.total() else ():
                del self._values[slot][key]

    def apply(self, dialogues: Sequence[DialogueRows], rng: random.Random) -> Iterator[DialogueRows | None]:
        for turns in dialogues:
            swaps = self._choose(turns, rng)
            yield _swapped(turns, swaps) if swaps else None

    def _choose(self, turns: DialogueRows, rng: random.Random) -> dict[str, str]:
        """Return a new value for each old one, which fits all the slots that shared the old one."""
        slots_of: dict[str, set[str]] = defaultdict(set)
        for slot, value in (pair for turn in turns for pair in pairs_of(turn) if is_copyable(pair[1])):
            slots_of[loose(value)].add(slot)
        taken, swaps, unsafe = set(slots_of), {}, self._unsafe(turns)
        for key, slots in slots_of.items():
            own = [self._values[slot] for slot in sorted(slots) if slot in self._values]
            choices = sorted(set(own[0]).intersection(*own) - taken) if own else []
            if key in unsafe:
                self.dropped["a value is not said just as it is labelled"] += 1
            elif choices:
                taken.add(chosen := rng.choice(choices))
                swaps[key] = own[0][chosen]
        return swaps

    def _unsafe(self, turns: DialogueRows) -> set[str]:
        """Return the values that a swap would leave a trace of: implied, inflected or shortened ones."""
        values = {value for turn in turns for _, value in pairs_of(turn)}
        spelt = set(map(normalise, values))
        unsafe, said, rest = set(), set(), set()
        for turn in turns:
            for typed, key in _said([turn], values):
                said.add(key)
                plain = normalise(typed)
                if plain not in spelt and (plain not in VARIANTS or plain == "one"):  # as in "that one"
                    unsafe.add(key)
            unsafe |= {loose(value) for _, value in pairs_of(turn)} - said
            rest |= _words(replace_values(turn["text"], dict.fromkeys(map(loose, values), " "), values))
        for value in values:
            telling = {word for word in _words(value) if len(self._values_with_word.get(word, ())) <= 2}
            if any(len(word) >= TELLING_LETTERS for word in telling & rest):
                unsafe.add(loose(value))
        return unsafe


def _said(turns: DialogueRows, values: set[str] | None = None) -> Iterator[tuple[str, str]]:
    values = values or {value for turn in turns for _, value in pairs_of(turn)}
    for turn in turns:
        yield from ((turn["text"][start:end], key) for start, end, key in mentions(turn["text"], values))


def _words(text: str) -> set[str]:
    return {word.key for word in words_of(text) if word.key.isalpha()}


def _swapped(turns: DialogueRows, swaps: dict[str, str]) -> DialogueRows:
    values = {value for turn in turns for _, value in pairs_of(turn)}

    def new(value: str) -> str:
        return swaps.get(loose(value), value)

    changed: DialogueRows = [turn | {"text": replace_values(turn["text"], swaps, values)} for turn in turns]
    for turn in changed:
        if turn.get("state"):
            turn["state"] = {slot: new(value) for slot, value in turn["state"].items()}
        if turn.get("values"):
            turn["values"] = [pair | {"value": new(pair["value"])} for pair in turn["values"]]
    return changed
