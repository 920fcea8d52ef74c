"""U-DAT (Paul et al., 2019), with the adapters that the thesis gives it for other schemas."""

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, pad
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from .configuration_udat import UDatConfig
from .encoding import IGNORED
from .modeling_tagger import TaggerModel, TaggerOutput


class UDat(TaggerModel[tuple[Tensor, Tensor]]):
    """Gives a turn its labels from its words, its speaker, and the words and acts of a few earlier turns.

    Args:
        config: Its settings. It has no pre-trained encoder, so a new one starts at random.

    Example:
        ```python
        model = UDat(UDat.config_class(vocab_size=len(tokenizer), id2label={0: "ask", 1: "tell"}))
        model.tokenizer = tokenizer
        ```
    """

    config_class = UDatConfig
    config: UDatConfig
    heads = ("filter", "add")
    _input_embed_layer = "words"

    def __init__(self, config: UDatConfig) -> None:
        super().__init__(config)
        turn_size, acts = 2 * config.utterance_size, len(config.classifier_labels)
        self.words = nn.Embedding(config.vocab_size, config.embedding_size)
        self.encoder = nn.LSTM(
            config.embedding_size, config.utterance_size, batch_first=True, bidirectional=True
        )
        self.dialogue = nn.LSTM(turn_size, config.dialogue_size, batch_first=True)
        if config.head == "add":
            self.past_adapter = nn.Linear(len(config.labels), acts)
        self._build_head(turn_size + config.dialogue_size + 1 + config.memory * acts)
        self.gradient_checkpointing = False
        self.post_init()

    def get_input_embeddings(self) -> nn.Module:
        return self.words

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        speaker_ids: Tensor,
        given_acts: Tensor | None = None,
        labels: Tensor | None = None,
        loss_weights: Tensor | None = None,
        num_items_in_batch: Tensor | None = None,
        output_hidden_states: bool | None = None,
    ) -> TaggerOutput:
        """Return `(dialogues, turns, labels)` logits, and the loss if labels are given.

        Args:
            input_ids: `(dialogues, turns, tokens)`, padded on the right.
            attention_mask: 1 for each token that is not padding, in the same shape.
            speaker_ids: `(dialogues, turns)`.
            given_acts: `(dialogues, turns, labels)`: the acts that later turns see, or -100 for the model's
                own. Outside training, only the system's are used, whatever is given.
            labels: `(dialogues, turns, labels)`: 1, 0, or -100 where it is not known.
            loss_weights: Each label's weight in the loss, in the same shape.
            num_items_in_batch: The known labels of the whole batch, when this is one device's part of it.
            output_hidden_states: Also return `hidden_states` and `turn_vectors`.
        """
        wanted = self._wants_hidden_states(output_hidden_states)
        # Recurrences gather rounding errors, and these are too small to gain from mixed precision.
        with torch.autocast(input_ids.device.type, enabled=False):
            turns, states = self._encode_turns(input_ids, attention_mask, wanted)
            known = self._with_context(turns, self._earlier(turns), speaker_ids)
            if given_acts is None:
                given_acts = speaker_ids.new_full((*speaker_ids.shape, len(self.config.labels)), IGNORED)
            if not self.training:
                is_system = speaker_ids.new_tensor([name == "system" for name in self.config.speakers])
                given_acts = given_acts.where(is_system.bool()[speaker_ids, None], IGNORED)
            acts = self._fill_in(given_acts * attention_mask.amax(-1, keepdim=True), known, speaker_ids)
            features = self._features(known, self._earlier(acts))
            logits = self._read_out(features)
        loss = None if labels is None else self.loss(logits, labels, loss_weights, num_items_in_batch)
        return TaggerOutput(loss, logits, states, turn_vectors=features if wanted else None)

    def _step(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        speaker_ids: Tensor,
        state: tuple[Tensor, Tensor] | None,
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """Tag one more turn. The state holds the vectors and the acts of the turns in memory."""
        turn, _ = self._encode_turns(input_ids, attention_mask)
        turns, acts = state or (
            self._earlier(turn),
            turn.new_zeros(1, 1, self.config.memory, len(self.config.labels)),
        )
        logits = self._read_out(self._features(self._with_context(turn, turns, speaker_ids), acts))
        predicted = self._predict(logits, speaker_ids)
        turns = torch.cat([turns[:, :, 1:], turn[:, :, None]], dim=2)
        return logits, (turns, torch.cat([acts[:, :, 1:], predicted[:, :, None]], dim=2))

    def _with_context(self, turns: Tensor, earlier: Tensor, speaker_ids: Tensor) -> Tensor:
        _, (context, _) = self.dialogue(earlier.flatten(0, 1))
        # Where the speakers are peers, the bit tells the first from the others.
        agent = (speaker_ids == 0)[..., None]
        return torch.cat([turns, context[0].unflatten(0, speaker_ids.shape), agent], dim=-1)

    def _encode_turns(
        self, input_ids: Tensor, attention_mask: Tensor, with_states: bool = False
    ) -> tuple[Tensor, tuple[Tensor, ...] | None]:
        """Return a vector for each turn and, if asked, each word's vector before and after the LSTM."""
        lengths = attention_mask.sum(-1).flatten().clamp(min=1).cpu()
        # Packed first, so that no padding is looked up.
        packed = pack_padded_sequence(
            input_ids.flatten(0, 1), lengths, batch_first=True, enforce_sorted=False
        )

        def read(words: Tensor) -> tuple[Tensor, Tensor]:
            tokens, (ends, _) = self.encoder(packed._replace(data=words))
            return tokens.data, torch.cat([ends[1], ends[0]], dim=-1).unflatten(0, input_ids.shape[:2])

        def unpacked(data: Tensor) -> Tensor:
            rows, _ = pad_packed_sequence(packed._replace(data=data), True, total_length=input_ids.shape[2])
            return rows.unflatten(0, input_ids.shape[:2])

        words, recomputes = self.words(packed.data), self.gradient_checkpointing and self.training
        tokens, turns = self._gradient_checkpointing_func(read, words) if recomputes else read(words)
        return turns, (unpacked(words), unpacked(tokens)) if with_states else None

    def _earlier(self, values: Tensor) -> Tensor:
        """Return the values before each turn as `(dialogues, turns, memory, width)`, with zeros at first."""
        memory = self.config.memory
        return pad(values, (0, 0, memory, 0))[:, :-1].unfold(1, memory, 1).transpose(2, 3)

    def _features(self, known: Tensor, past: Tensor) -> Tensor:
        if self.config.head == "add":
            past = self.past_adapter(past)
        elif self.config.head == "filter":
            columns = torch.tensor(self._filtered_columns, device=past.device)
            past = past @ one_hot(columns, len(self.config.classifier_labels)).to(past)
        return torch.cat([known, past.flatten(-2)], dim=-1)

    @torch.no_grad()
    def _fill_in(self, given: Tensor, known: Tensor, speaker_ids: Tensor) -> Tensor:
        """Return each turn's acts: the given ones, or else the model's own, which depend on earlier ones."""
        memory = self.config.memory
        missing = (given == IGNORED).any(-1)
        acts = pad(given.clamp(min=0).to(known), (0, 0, memory, 0))
        for at in missing.any(0).nonzero().flatten().tolist():
            logits = self._read_out(self._features(known[:, at], acts[:, at : at + memory]))
            acts[missing[:, at], at + memory] = self._predict(logits, speaker_ids[:, at])[missing[:, at]]
        return acts[:, memory:]

    def _predict(self, logits: Tensor, speaker_ids: Tensor) -> Tensor:
        config = self.config
        own, labels = config.speaker_labels or {}, config.labels
        allowed = logits.new_tensor([[label in own[name] for label in labels] for name in config.speakers])
        logits = logits.masked_fill(allowed[speaker_ids] == 0, -torch.inf)
        if config.is_single_label:
            return one_hot(logits.argmax(-1), logits.shape[-1]).to(logits)
        return (logits.sigmoid() >= config.threshold).to(logits)
