"""The context model: an encoder reads each turn once, and a GRU carries the dialogue so far."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout, gelu

from .configuration_context import ContextTaggerConfig
from .encoding import IGNORED
from .modeling_tagger import EncoderTagger, TaggerOutput
from .pooling import pool_turns
from .portable import has_own_forward

OUTCOME_DROPOUT = 0.3  # there is one outcome for a dozen turns, so its head would soon know them by heart


class ContextTagger(EncoderTagger[Tensor]):
    """Gives every turn of a dialogue its labels, from that turn and the ones before it.

    If the config names `signals` and `outcomes`, further heads give each turn's signals and the outcome that
    the dialogue would have if it ended there.

    Args:
        config: Its settings. To start from pre-trained weights, use `from_encoder` or `from_pretrained`.

    Example:
        ```python
        model = ContextTagger.from_pretrained(DEFAULT_MODEL)
        Tagger(model).tag([{"speaker": "user", "text": "thanks, bye"}])
        ```
    """

    config_class = ContextTaggerConfig
    config: ContextTaggerConfig
    heads = (*EncoderTagger.heads, "wide-add")

    def __init__(self, config: ContextTaggerConfig) -> None:
        super().__init__(config)
        width = self._build_encoder()
        self.turn_norm = nn.LayerNorm(width)
        self.speaker_embedding = nn.Embedding(len(config.speakers), width)
        self.context = nn.GRU(width, config.context_size, batch_first=True)
        self.mixer = nn.Linear(width + config.context_size, width)
        self._build_head(width)
        if config.signals:
            self.signal_classifier = nn.Linear(width, len(config.signals))
        if config.outcomes:
            size = config.outcome_size
            self.outcome_gist = nn.Linear(width, size)
            inputs = size + len(config.classifier_labels) + len(config.signals)
            self.outcome_context = nn.GRU(inputs, size, batch_first=True)
            self.outcome_classifier = nn.Linear(size, len(config.outcomes))
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        speaker_ids: Tensor,
        labels: Tensor | None = None,
        loss_weights: Tensor | None = None,
        num_items_in_batch: Tensor | None = None,
        continues: Tensor | None = None,
        output_hidden_states: bool | None = None,
    ) -> TaggerOutput:
        """Return `(dialogues, turns, labels)` logits, and the loss if labels are given.

        Args:
            input_ids: `(dialogues, turns, tokens)`, padded on the right in both turns and tokens.
            attention_mask: 1 for each token that is not padding, in the same shape.
            speaker_ids: `(dialogues, turns)`.
            labels: `(dialogues, turns, labels)`: 1, 0, or -100 where it is not known. To train the signals
                and outcomes too, give a column for each of `config.outputs`; the logits then have the same.
            loss_weights: Each label's weight in the loss, in the same shape.
            num_items_in_batch: The known labels of the whole batch, when this is one device's part of it.
            continues: `(dialogues, turns)`: 1 where a row is a further piece of a long turn. The logits at
                its last piece are those of the whole turn.
            output_hidden_states: Also return `hidden_states` and `turn_vectors`.
        """
        wanted = self._wants_hidden_states(output_hidden_states)
        vectors, states = pool_turns(self.encoder, input_ids, attention_mask, "mean", wanted)
        logits, _, features = self._classify(vectors, speaker_ids)
        output = partial(TaggerOutput, hidden_states=states, turn_vectors=features if wanted else None)
        logits = self._join_pieces(logits, continues)
        if labels is None:
            return output(logits=logits[..., : len(self.config.labels)])

        weights = (labels != IGNORED) * (1.0 if loss_weights is None else loss_weights)
        count = (labels != IGNORED).sum() if num_items_in_batch is None else num_items_in_batch
        count = torch.as_tensor(count).clamp(min=1)
        loss = self._turn_loss(logits, labels, weights, count)
        if self.training and self.config.lone_turn_weight:
            lone = self._classify(vectors.flatten(0, 1)[:, None], speaker_ids.flatten()[:, None])[0]
            lone_loss = self._turn_loss(
                self._join_pieces(lone.view_as(logits), continues), labels, weights, count
            )
            loss = torch.lerp(loss, lone_loss, self.config.lone_turn_weight)
        if labels.shape[-1] > (start := self._first_outcome):
            targets = labels[..., start:].clamp(min=0) * weights[..., start:]
            loss = loss - (logits[..., start:].log_softmax(-1) * targets).sum() / count
        return output(loss=loss, logits=logits[..., : labels.shape[-1]])

    @property
    def _first_outcome(self) -> int:
        return len(self.config.labels) + len(self.config.signals)

    def _turn_loss(self, logits: Tensor, labels: Tensor, weights: Tensor, count: Tensor) -> Tensor:
        own = slice(len(self.config.labels))
        signals = slice(own.stop, min(self._first_outcome, labels.shape[-1]))
        targets = labels[..., signals].clamp(min=0).float()
        total = binary_cross_entropy_with_logits(
            logits[..., signals].float(), targets, weights[..., signals], reduction="sum"
        )
        return self.loss(logits[..., own], labels[..., own], weights[..., own], count) + total / count

    def _join_pieces(self, logits: Tensor, continues: Tensor | None) -> Tensor:
        """Give each piece the highest logits of its turn's pieces. Outcomes stay each piece's own."""
        if continues is None:
            return logits
        own, outcomes = logits.tensor_split([self._first_outcome], dim=-1)
        turns = ((continues == 0).cumsum(1) - 1)[..., None].expand_as(own)
        highest = torch.zeros_like(own).scatter_reduce(1, turns, own, "amax", include_self=False)
        return torch.cat([highest.gather(1, turns), outcomes], dim=-1)

    def _all_logits(self, **tensors: Tensor) -> Tensor:
        logits = self._step(state=None, **tensors)[0]
        if has_own_forward(self):
            logits[..., : len(self.config.labels)] = self(**tensors).logits
        return logits

    def _step(
        self, input_ids: Tensor, attention_mask: Tensor, speaker_ids: Tensor, state: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        vectors, _ = pool_turns(self.encoder, input_ids, attention_mask, "mean")
        return self._classify(vectors, speaker_ids, state)[:2]

    def _classify(
        self, vectors: Tensor, speaker_ids: Tensor, state: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the logits of all outputs, both GRUs' states side by side, and what the classifier read."""
        size, vectors = self.config.context_size, vectors.to(self.mixer.weight.dtype)
        # The head is cheap, and a recurrence gathers rounding errors: keep it out of mixed precision.
        with torch.autocast(vectors.device.type, enabled=False):
            turns = self.turn_norm(vectors) + self.speaker_embedding(speaker_ids)
            history, after = self.context(turns, None if state is None else state[..., :size].contiguous())
            features = gelu(self.mixer(torch.cat([turns, history], dim=-1)))
            logits = [self._read_out(features, *[turns] * (self.config.head == "wide-add"))]
            if self.config.signals:
                logits.append(self.signal_classifier(features))
            if self.config.outcomes:
                scores = torch.cat([self.classifier(features), *logits[1:]], dim=-1).sigmoid().detach()
                gist = self.outcome_gist(dropout(features, OUTCOME_DROPOUT, self.training)).tanh()
                before = None if state is None else state[..., size:].contiguous()
                course, last = self.outcome_context(torch.cat([gist, scores], dim=-1), before)
                logits.append(self.outcome_classifier(course))
                after = torch.cat([after, last], dim=-1)
            return torch.cat(logits, dim=-1), after, features
