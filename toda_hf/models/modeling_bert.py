"""TODA-BERT, the thesis's tagger of single turns: BERT's pooled output, dropout and a classifier."""

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from .configuration_bert import TodaBertConfig
from .encoding import IGNORED
from .modeling_tagger import EncoderTagger, TaggerOutput
from .pooling import pool_turns


class TodaBert(EncoderTagger[None]):
    """Gives a turn its labels from its own text alone. Without pre-training, it is the plain baseline.

    Args:
        config: Its settings. To start from pre-trained weights, use `from_encoder` or `from_pretrained`.

    Example:
        ```python
        model = TodaBert.from_encoder("google-bert/bert-base-uncased", id2label={0: "ask", 1: "tell"})
        model(**model.tokenizer(["Is it open?"], return_tensors="pt")).logits
        ```
    """

    config_class = TodaBertConfig
    config: TodaBertConfig
    auto_classes = ("AutoModel", "AutoModelForSequenceClassification")

    def __init__(self, config: TodaBertConfig) -> None:
        super().__init__(config)
        width = self._build_encoder()
        self.pooler = nn.Linear(width, width)
        self.dropout = nn.Dropout(config.classifier_dropout)
        self._build_head(width)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        speaker_ids: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        labels: Tensor | None = None,
        loss_weights: Tensor | None = None,
        num_items_in_batch: Tensor | None = None,
        output_hidden_states: bool | None = None,
    ) -> TaggerOutput:
        """Return the logits of each turn, and the loss if labels are given.

        Args:
            input_ids: `(turns, tokens)` or `(dialogues, turns, tokens)`, padded on the right.
            attention_mask: 1 for each token that is not padding, in the same shape.
            speaker_ids: Not used. It is taken so that any tagger's batch fits.
            token_type_ids: Not used. It is taken so that a tokenizer's batch fits.
            labels: Class ids, or in the shape of the logits: 1, 0, or -100 where it is not known.
            loss_weights: Each label's weight in the loss, in the shape of the logits.
            num_items_in_batch: The known labels of the whole batch, when this is one device's part of it.
            output_hidden_states: Also return `hidden_states` and `turn_vectors`.
        """
        if attention_mask is None:
            attention_mask = torch.ones_like(input_ids)
        if labels is not None and labels.dim() < input_ids.dim():
            choices = len(self.config.labels)
            labels = one_hot(labels.long().clamp(min=0), choices).where(labels[..., None] != IGNORED, IGNORED)
            num_items_in_batch = None if num_items_in_batch is None else num_items_in_batch * choices
        wanted = self._wants_hidden_states(output_hidden_states)
        first, states = pool_turns(self.encoder, input_ids, attention_mask, "first", wanted)
        dtype = self.pooler.weight.dtype
        pooled = torch.tanh(self.pooler(first.to(dtype)))
        with torch.autocast(pooled.device.type, enabled=False):
            logits = self._read_out(self.dropout(pooled.to(dtype)))
        loss = None if labels is None else self.loss(logits, labels, loss_weights, num_items_in_batch)
        return TaggerOutput(loss, logits, states, turn_vectors=pooled if wanted else None)
