"""TripPy (Heck et al. 2020): a slot's value is copied from the text, the system's offer, or another slot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel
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
    loss: Tensor | None = None
    gate_logits: Tensor | None = None  # (examples, slots, gates)
    span_logits: Tensor | None = None  # (examples, tokens, slots, 2)
    refer_logits: Tensor | None = None  # (examples, slots, slots)


class TripPy(TrackerModel):
    config_class = TripPyConfig
    config: TripPyConfig

    def __init__(self, config: TripPyConfig) -> None:
        super().__init__(config)
        self.encoder = AutoModel.from_config(config.encoder_config, trust_remote_code=False)
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None
        self.dropout = nn.Dropout(config.classifier_dropout)
        self.heads: Any = HEADS[config.heads](config, self.encoder.get_input_embeddings().embedding_dim)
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
    ) -> TripPyOutput:
        """
        Args:
            input_ids, attention_mask, roles, token_marks, slot_marks: As `collate` gives them.
            labels, span_labels, refer_labels: In the shapes of the logits, with 1 for every choice that leads
                to the right state. A slot whose `labels` are -100 teaches nothing.
            num_items_in_batch: The known `labels` of the whole batch, when this is one device's part of it.
        """
        is_filled, is_offered = slot_marks[..., FILLED], slot_marks[..., OFFERED]
        token_marks, slot_marks = token_marks.to(self.dtype), slot_marks.to(self.dtype)
        words = self.get_input_embeddings()(input_ids) + self.heads.marks(roles, token_marks, slot_marks)
        tokens = self.dropout(self.encoder(inputs_embeds=words, attention_mask=attention_mask)[0])
        mask = attention_mask.bool()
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
            return TripPyOutput(None, gate, span, refer)

        copying = _loss(span, span_labels, dim=1) / 2 + _loss(refer, refer_labels, dim=2)
        total = torch.lerp(copying / 2, _loss(gate, labels, dim=2), self.config.gate_weight)
        count = (labels != IGNORED).sum() if num_items_in_batch is None else num_items_in_batch
        examples = torch.as_tensor(count).clamp(min=1) / (len(GATES) * gate.shape[1])
        return TripPyOutput(total / examples, gate, span, refer)

    def read(self, memory: Memory) -> TripPyInput:
        return read_memory(memory, self.tokenizer, self.config, self.known)

    def collate(self, inputs: Sequence[TripPyInput]) -> dict[str, np.ndarray]:
        return {
            "input_ids": padded([one.ids for one in inputs], self.tokenizer.pad_token_id),
            "attention_mask": padded([[1] * len(one.ids) for one in inputs]),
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
    """Cross-entropy where any of several choices is right, summed over the places that have one."""
    right = labels == 1
    surprise = logits.logsumexp(dim) - logits.masked_fill(~right, NEVER).logsumexp(dim)
    return (surprise * right.any(dim)).sum()
