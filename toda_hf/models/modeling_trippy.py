"""TripPy (Heck et al. 2020): a slot's value is copied from the text, the system's offer, or another slot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from .configuration_tracker import TripPyConfig
from .encoding import IGNORED
from .modeling_tracker import TrackerModel, padded
from .tracking import Changes, Memory
from .trippy_decoding import likeliest_value
from .trippy_heads import CLEAR, GATES, HEADS, KEEP, OFFER, REFER
from .trippy_input import FILLED, OFFERED, TripPyInput, read_memory

NEVER = -1e4  # a logit, which also fits half precision


@dataclass
class TripPyOutput(ModelOutput):
    """What TripPy says of each slot.

    Attributes:
        loss: The training loss, if labels were given.
        gate_logits: `(examples, slots, gates)`: where the slot's value comes from, in the order of `GATES`.
        span_logits: `(examples, tokens, slots, 2)`: where in the text the value starts, and where it ends.
        refer_logits: `(examples, slots, slots)`: the other slot whose value it takes.
        hidden_states: The encoder's `(examples, tokens, width)` states at each layer, if they were asked for.
    """

    loss: Tensor | None = None
    gate_logits: Tensor | None = None
    span_logits: Tensor | None = None
    refer_logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None


class TripPy(TrackerModel[TripPyInput]):
    """A tracker that copies each value from the text, from the system's offer, or from another slot.

    Args:
        config: Its settings. To start from pre-trained weights, use `from_encoder` or `from_pretrained`.

    Example:
        ```python
        model = TripPy.from_encoder("google-bert/bert-base-uncased", known_values={"day": ["friday"]})
        ```
    """

    config_class = TripPyConfig
    config: TripPyConfig

    def __init__(self, config: TripPyConfig) -> None:
        super().__init__(config)
        self._build_encoder()
        self.dropout = nn.Dropout(config.classifier_dropout)
        self.heads = HEADS[config.heads](config, self.get_input_embeddings().embedding_dim)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        roles: Tensor,
        token_marks: Tensor,
        slot_marks: Tensor,
        labels: Tensor | None = None,
        span_labels: Tensor | None = None,
        refer_labels: Tensor | None = None,
        num_items_in_batch: Tensor | None = None,
        output_hidden_states: bool | None = None,
    ) -> TripPyOutput:
        """Return each slot's logits, and the loss if labels are given. `TrackerCollator` makes the arguments.

        Args:
            input_ids: `(examples, tokens)`: the user's turn, then the system's, then earlier ones.
            attention_mask: 1 for each token that is not padding.
            roles: For each token, whose turn it is in, and whether that turn is new.
            token_marks: For each token and slot, whether the token is part of a known or present value.
            slot_marks: For each slot, whether it is filled, has just changed, or was offered.
            labels: In the shape of `gate_logits`, 1 for every gate that leads to the right state. A slot
                whose labels are -100 teaches nothing.
            span_labels: Likewise for `span_logits`.
            refer_labels: Likewise for `refer_logits`.
            num_items_in_batch: The known `labels` of the whole batch, when this is one device's part of it.
            output_hidden_states: Also return the encoder's `hidden_states`.
        """
        is_filled, is_offered = slot_marks[..., FILLED], slot_marks[..., OFFERED]
        words = self.get_input_embeddings()(input_ids)
        token_marks, slot_marks = token_marks.to(words.dtype), slot_marks.to(words.dtype)
        encoded = self.encoder(
            inputs_embeds=words + self.heads.marks(roles, token_marks, slot_marks),
            attention_mask=attention_mask,
            output_hidden_states=self._wants_hidden_states(output_hidden_states),
        )
        tokens, mask = self.dropout(encoded[0]), attention_mask.bool()
        gate, span, refer = (logits.float() for logits in self.heads(tokens, mask, token_marks, slot_marks))

        sources = is_filled[:, None] & ~torch.eye(refer.shape[1], dtype=torch.bool, device=refer.device)
        possible = torch.ones_like(gate, dtype=torch.bool)
        possible[..., CLEAR], possible[..., REFER], possible[..., OFFER] = (
            is_filled,
            sources.any(2),
            is_offered,
        )
        gate, refer = gate.masked_fill(~possible, NEVER), refer.masked_fill(~sources, NEVER)
        span = span.masked_fill(~mask[..., None, None], NEVER)
        if labels is None or span_labels is None or refer_labels is None:
            return TripPyOutput(None, gate, span, refer, encoded.hidden_states)

        copying = _loss(span, span_labels, dim=1) / 2 + _loss(refer, refer_labels, dim=2)
        total = torch.lerp(copying / 2, _loss(gate, labels, dim=2), self.config.gate_weight)
        count = (labels != IGNORED).sum() if num_items_in_batch is None else num_items_in_batch
        examples = torch.as_tensor(count).clamp(min=1) / (len(GATES) * gate.shape[1])
        return TripPyOutput(total / examples, gate, span, refer, encoded.hidden_states)

    def read(self, memory: Memory) -> TripPyInput:
        return read_memory(memory, self.tokenizer, self.config, self.known)

    def collate(self, inputs: Sequence[TripPyInput]) -> dict[str, np.ndarray]:
        return super().collate(inputs) | {
            "roles": padded([one.roles for one in inputs]),
            "token_marks": padded([one.token_marks for one in inputs]),
            "slot_marks": np.stack([one.slot_marks for one in inputs]),
        }

    def _predict(self, inputs: Sequence[TripPyInput]) -> list[Changes]:
        output = self(**self._tensors(self.collate(inputs)))
        gates, spans, referrals = (
            logits.softmax(dim).cpu().numpy()
            for logits, dim in ((output.gate_logits, 2), (output.span_logits, 1), (output.refer_logits, 2))
        )
        found: list[Changes] = [{} for _ in inputs]
        for row, number in np.argwhere(gates[..., KEEP] < 0.5):  # elsewhere, nothing can be likelier
            slot, read = self.config.slots[number], inputs[row]
            sources = dict(zip(self.config.slots, referrals[row, number], strict=True))
            value = likeliest_value(
                slot, read, self.known, gates[row, number], spans[row, :, number], sources
            )
            if value != read.memory.state.get(slot):
                found[row][slot] = value
        return found

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear):
            module.reset_parameters()


def _loss(logits: Tensor, labels: Tensor, dim: int) -> Tensor:
    """Return the cross-entropy where any of several choices is right, summed over the places with one."""
    right = labels == 1
    surprise = logits.logsumexp(dim) - logits.masked_fill(~right, NEVER).logsumexp(dim)
    return (surprise * right.any(dim)).sum()
