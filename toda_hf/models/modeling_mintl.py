"""MinTL (Lin et al. 2020): T5 reads the state and the latest turns, and writes only what changed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad
from transformers import AutoModelForSeq2SeqLM, PreTrainedModel
from transformers.modeling_outputs import Seq2SeqLMOutput

from .configuration_tracker import MinTLConfig
from .encoding import IGNORED, TOKENIZING, ends, readable_text
from .modeling_tracker import TrackerModel
from .tracking import SYSTEM, USER, Changes, Memory
from .values import DONTCARE, MAX_VALUE_WORDS, normalise, words_of

CLEARED = "none"
MAX_STATE_TOKENS = 256
OUTPUT_WEIGHT = "lm_head.weight"
SPACE_BEFORE_STOP = re.compile(r" (?=[,.?!](?: |$))")  # some corpora have it, and to T5 it is a token


class MinTLInput(NamedTuple):
    """The tokens of the state and the latest turns, with the memory that they were made from."""

    memory: Memory
    ids: list[int]


@dataclass
class MinTLOutput(Seq2SeqLMOutput):
    """T5's usual output. `Trainer` gathers only `likeliest_ids`, as all the logits would fill the memory."""

    likeliest_ids: Tensor | None = None


class MinTL(TrackerModel[MinTLInput]):
    """A tracker that writes down what each turn changes, as in `hotel area = north; hotel name = none`.

    Args:
        config: Its settings. To start from pre-trained weights, use `from_encoder` or `from_pretrained`.

    Example:
        ```python
        model = MinTL.from_encoder("google-t5/t5-small", known_values={"day": ["friday"]})
        ```
    """

    config_class = MinTLConfig
    config: MinTLConfig
    encoder: Any  # all of T5, with its decoder
    encoder_class = AutoModelForSeq2SeqLM

    def __init__(self, config: MinTLConfig) -> None:
        super().__init__(config)
        self._build_encoder()
        if config.separate_output_layer:
            # From a config alone, transformers always ties T5's output layer to its embeddings.
            t5 = self.encoder
            t5.all_tied_weights_keys.pop(OUTPUT_WEIGHT, None)
            t5._tied_weights_keys = dict(t5.all_tied_weights_keys)
            t5.lm_head.weight = nn.Parameter(t5.lm_head.weight.detach().clone())
        self.post_init()

    @classmethod
    def _around(cls, encoder: PreTrainedModel, **settings: object) -> Self:
        is_separate = encoder.get_output_embeddings().weight is not encoder.get_input_embeddings().weight
        return super()._around(encoder, separate_output_layer=is_separate, **settings)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        output_hidden_states: bool | None = None,
    ) -> MinTLOutput:
        """Return the logits of each token to write, and the loss if labels are given.

        Args:
            input_ids: `(examples, tokens)`, as `collate` gives them.
            attention_mask: 1 for each token that is not padding.
            labels: The tokens of the changes, padded with -100. The logits at the padding mean nothing.
            num_items_in_batch: Those tokens in the whole batch, when this is one device's part of it.
            decoder_input_ids: What has been written so far, after T5's start token. It defaults to the
                labels or, without them, to nothing, which gives the logits of the first token.
            output_hidden_states: Also return `encoder_hidden_states` and `decoder_hidden_states`.
        """
        t5, wanted = self.encoder, self._wants_hidden_states(output_hidden_states)
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        if decoder_input_ids is None:
            written = input_ids[:, :1] if labels is None else labels  # the last token is shifted out
            decoder_input_ids = t5.prepare_decoder_input_ids_from_labels(written)
        encoded = t5.get_encoder()(input_ids, mask, output_hidden_states=wanted)

        width = decoder_input_ids.shape[1]
        groups = [(torch.arange(len(mask), device=mask.device), width)]
        if labels is not None and self.training and not wanted:
            groups = _by_length(labels)
        parts = [
            t5(
                encoder_outputs=(encoded[0][rows],),
                attention_mask=mask[rows],
                decoder_input_ids=decoder_input_ids[rows, :length],
                use_cache=False,
                output_hidden_states=wanted,
            )
            for rows, length in groups
        ]
        loss = None
        if labels is not None:
            count = (labels != IGNORED).sum() if num_items_in_batch is None else num_items_in_batch
            loss = sum(
                cross_entropy(
                    part.logits.flatten(0, 1).float(), labels[rows, :length].flatten(), reduction="sum"
                )
                for part, (rows, length) in zip(parts, groups, strict=True)
            ) / torch.as_tensor(count).clamp(min=1)
        logits = torch.cat([pad(part.logits, (0, 0, 0, width - part.logits.shape[1])) for part in parts])
        logits = logits[torch.cat([rows for rows, _ in groups]).argsort()]
        return MinTLOutput(
            loss=loss,
            logits=logits,
            encoder_hidden_states=encoded.hidden_states,
            decoder_hidden_states=parts[0].decoder_hidden_states,
            likeliest_ids=None if self.training else logits.argmax(-1),
        )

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
        """Return slots and values as the tokens that T5 should write, closed by its end token."""
        pairs = (f"{_plain(slot)} = {(value or CLEARED).replace(';', ' ')}" for slot, value in values.items())
        return [*self._ids("; ".join(pairs).lower()), self.tokenizer.eos_token_id]

    @cached_property
    def slots_by_name(self) -> dict[str, str]:
        """Each slot, under its name as T5 writes it, which is without the letters that T5 lacks."""
        return {normalise(self._rewritten(_plain(slot))): slot for slot in self.config.slots}

    def _predict(self, inputs: Sequence[MinTLInput]) -> list[Changes]:
        written = self._write(**self._tensors(self.collate(inputs)))
        return [self._parse(self._text(ids), one.memory) for ids, one in zip(written, inputs, strict=True)]

    def _write(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """Decode greedily. Most turns change little, so unlike `generate`, this drops each row as it ends."""
        t5, limit = self.encoder, self.config.max_change_tokens
        encoded, cache = t5.get_encoder()(input_ids, attention_mask)[0], None
        written = input_ids.new_full((len(input_ids), 1 + limit), self.tokenizer.pad_token_id)
        written[:, 0] = self.config.encoder_config.decoder_start_token_id
        rows = torch.arange(len(written), device=written.device)
        for step in range(limit):
            output = t5(
                encoder_outputs=(encoded,),
                attention_mask=attention_mask[rows],
                decoder_input_ids=written[rows, step, None],
                cache=cache,
                use_cache=True,
            )
            cache, tokens = output.cache, output.logits[:, -1].argmax(-1)
            written[rows, step + 1] = tokens
            going = (tokens != self.tokenizer.eos_token_id).nonzero()[:, 0]
            if not len(going):
                break
            if len(going) < len(rows):
                rows, encoded = rows[going], encoded[going]
                cache.batch_select_indices(going)
        return written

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
        """Return a value as the dialogue spells it. T5 writes in lower case, and drops unknown letters."""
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

    def _text(self, ids: Tensor | list[int]) -> str:
        with TOKENIZING:
            text = self.tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return str(text)


def _by_length(labels: Tensor) -> list[tuple[Tensor, int]]:
    """Return the rows with short labels and those with long ones, each group with its longest length.

    Most turns change little. In one group, two thirds of what the decoder reads would be padding.
    """
    lengths = ((labels != IGNORED) * torch.arange(1, labels.shape[1] + 1, device=labels.device)).amax(1)
    groups = lengths.argsort().tensor_split([2 * len(lengths) // 3])
    return [(rows, max(int(lengths[rows].max()), 1)) for rows in groups if len(rows)]


def _plain(slot: str) -> str:
    return re.sub(r"[-_;=]", " ", slot)
