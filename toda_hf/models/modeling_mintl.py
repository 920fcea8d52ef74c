"""MinTL (Lin et al. 2020): T5 reads the state and the latest turns, and writes only what changed."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import AutoModelForSeq2SeqLM, GenerationConfig
from transformers.modeling_outputs import Seq2SeqLMOutput

from .configuration_tracker import MinTLConfig
from .encoding import IGNORED, TOKENIZING, ends, readable_text
from .modeling_tracker import TrackerModel, padded
from .tracking import SYSTEM, USER, Changes, Memory
from .values import DONTCARE, MAX_VALUE_WORDS, normalise, words_of

CLEARED = "none"
MAX_STATE_TOKENS = 256
SPACE_BEFORE_STOP = re.compile(r" (?=[,.?!](?: |$))")  # some corpora have it, and to T5 it is a token


class MinTLInput(NamedTuple):
    memory: Memory
    ids: list[int]


class MinTL(TrackerModel):
    config_class = MinTLConfig
    config: MinTLConfig

    def __init__(self, config: MinTLConfig) -> None:
        super().__init__(config)
        # All of T5, decoder included, under the name that every model here has for its pre-trained part.
        self.encoder = AutoModelForSeq2SeqLM.from_config(config.encoder_config, trust_remote_code=False)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        labels: Tensor,
        num_items_in_batch: Tensor | None = None,
    ) -> Seq2SeqLMOutput:
        """The training loss. To track, use `Tracker` or the pipeline.

        Args:
            labels: The tokens of the changes, padded with -100.
            num_items_in_batch: Those tokens in the whole batch, when this is one device's part of it.
        """
        encoded = self.encoder.get_encoder()(input_ids, attention_mask)[0]
        lengths = (labels != IGNORED).sum(1)
        total: Any = 0.0
        # Most turns change little. In one group, two thirds of what the decoder read would be padding.
        for rows in lengths.argsort().tensor_split([2 * len(lengths) // 3] if len(lengths) > 1 else 1):
            own = labels[rows, : lengths[rows].max().clamp(min=1)]
            logits = self.encoder(
                encoder_outputs=(encoded[rows],),
                attention_mask=attention_mask[rows],
                decoder_input_ids=self.encoder.prepare_decoder_input_ids_from_labels(own),
                use_cache=False,
            ).logits
            total = total + cross_entropy(logits.flatten(0, 1).float(), own.flatten(), reduction="sum")
        count = lengths.sum() if num_items_in_batch is None else num_items_in_batch
        return Seq2SeqLMOutput(loss=total / torch.as_tensor(count).clamp(min=1))

    def read(self, memory: Memory) -> MinTLInput:
        user, system, earlier = memory.context()
        limit = self.config.max_turn_tokens

        def turn(speaker: str, text: str) -> list[int]:
            text = SPACE_BEFORE_STOP.sub("", readable_text(text, limit).lower())
            return ends(self._ids(f"{speaker}: {text}"), limit) if text else []

        turns = turn(SYSTEM, system) + turn(USER, user)
        for speaker, text in earlier:
            if len(turns) + len(older := turn(speaker, text)) > self.config.max_tokens:
                break
            turns = older + turns
        # The latest topic comes last, next to the turns that most likely go on with it.
        state = dict(sorted(memory.state.items(), key=lambda item: item[0] in memory.topic))
        return MinTLInput(memory, self.spell(state)[:-1][-MAX_STATE_TOKENS:] + turns + self.spell({}))

    def spell(self, values: Mapping[str, str | None]) -> list[int]:
        """The tokens of `hotel area = north; hotel name = none`, and of the end."""
        pairs = (f"{_plain(slot)} = {(value or CLEARED).replace(';', ' ')}" for slot, value in values.items())
        return [*self._ids("; ".join(pairs).lower()), self.tokenizer.eos_token_id]

    def collate(self, inputs: Sequence[MinTLInput]) -> dict[str, np.ndarray]:
        return {
            "input_ids": padded([one.ids for one in inputs], self.tokenizer.pad_token_id),
            "attention_mask": padded([[1] * len(one.ids) for one in inputs]),
        }

    @cached_property
    def slots_by_name(self) -> dict[str, str]:
        """By what comes back when T5 writes the name, which lacks any letter that T5 lacks."""
        return {normalise(self._rewritten(_plain(slot))): slot for slot in self.config.slots}

    def _predict(self, inputs: Sequence[MinTLInput]) -> list[Changes]:
        greedy = GenerationConfig(
            max_new_tokens=self.config.max_change_tokens,
            decoder_start_token_id=self.config.encoder_config.decoder_start_token_id,
            eos_token_id=self.tokenizer.eos_token_id,
            pad_token_id=self.tokenizer.pad_token_id,
        )
        written = self.encoder.generate(**self._tensors(self.collate(inputs)), generation_config=greedy)
        return [self._parse(self._text(ids), one.memory) for ids, one in zip(written, inputs, strict=True)]

    def _parse(self, text: str, memory: Memory) -> Changes:
        found: Changes = {}
        for name, equals, value in (pair.partition("=") for pair in text.split(";")):
            slot, value = self.slots_by_name.get(normalise(name)), value.strip()
            if slot is None or not equals or not value:
                continue
            if normalise(value) in ("", DONTCARE):
                found[slot] = normalise(value) or None
            else:
                typed = self._as_typed(value, memory)
                found[slot] = self.known.match(slot, typed) or typed
        return found

    def _as_typed(self, value: str, memory: Memory) -> str:
        """T5 writes in lower case, and drops the letters that it lacks."""
        wanted = normalise(value)
        for text in (*(text for _, text in memory.turns), *memory.state.values()):
            text = readable_text(text, self.config.max_turn_tokens)
            words = [word for word in words_of(text) if word.key]
            seen = [
                w.key if text[w.start : w.end].isascii() else self._key(text[w.start : w.end]) for w in words
            ]
            for first in range(len(words)):
                for last in range(first, min(first + MAX_VALUE_WORDS, len(words)) if seen[first] else 0):
                    if "".join(seen[first : last + 1]).strip() == wanted:
                        return text[words[first].start : words[last].end]
        return value

    def _key(self, word: str) -> str:
        return "".join(part.key for part in words_of(self._rewritten(word)))

    def _rewritten(self, text: str) -> str:
        return self._text(self._ids(text.lower()))

    def _ids(self, text: str) -> list[int]:
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        with TOKENIZING:
            ids = self.tokenizer(text.encode(errors="ignore").decode(), **options)["input_ids"]
        # T5 finds a typed </s> all the same.
        return [id_ for id_ in ids if id_ != self.tokenizer.eos_token_id]

    def _text(self, ids: Any) -> str:
        with TOKENIZING:
            return self.tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False)


def _plain(slot: str) -> str:
    return re.sub(r"[-_;=]", " ", slot)
