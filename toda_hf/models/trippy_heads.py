"""TripPy's heads: for each slot, a gate, a span's two ends, and the slot that it refers to."""

import re

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from .configuration_tracker import TripPyConfig
from .trippy_input import FILLED, OFFERED, ROLES, SLOT_MARKS, TOKEN_MARKS

GATES = KEEP, CLEAR, DONT_CARE, TRUE, FALSE, SPAN, REFER, OFFER = range(8)
MARK_SCALE = 0.1  # marks learn at the head's rate, and must not drown the encoder's small embeddings


class PublishedHeads(nn.Module):
    """The paper's heads: linear layers on the first token, told which slots are filled or offered."""

    def __init__(self, config: TripPyConfig, embedding_size: int) -> None:
        super().__init__()
        width, slots = config.encoder_config.hidden_size, len(config.slots)
        self.gate = nn.Linear(width + 2 * slots, slots * len(GATES))
        self.refer = nn.Linear(width + 2 * slots, slots * slots)
        self.span = nn.Linear(width, slots * 2)

    def marks(self, roles: Tensor, token_marks: Tensor, slot_marks: Tensor) -> Tensor | float:
        """Return 0, because the paper adds nothing to the tokens' embeddings."""
        return 0.0

    def forward(
        self, tokens: Tensor, mask: Tensor, token_marks: Tensor, slot_marks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the logits of the gates, the spans and the referrals, as `TripPyOutput` has them."""
        slots = slot_marks.shape[1]
        summary = torch.cat([tokens[:, 0], slot_marks[..., FILLED], slot_marks[..., OFFERED]], dim=1)
        gate, refer = (layer(summary).unflatten(1, (slots, -1)) for layer in (self.gate, self.refer))
        return gate, self.span(tokens).unflatten(2, (slots, 2)), refer


class SharedHeads(nn.Module):
    """One network for all slots, in which each slot attends to the tokens in its own way.

    A slot's weights are the sum of its own and those of the words in its name, so `hotel-day` learns from
    every other `day` and every other `hotel`.
    """

    def __init__(self, config: TripPyConfig, embedding_size: int) -> None:
        super().__init__()
        width, size, slots = config.encoder_config.hidden_size, config.head_size, len(config.slots)
        names = [{"", f"={slot}", *re.findall(r"[^\W_]+", slot.casefold())} for slot in config.slots]
        parts = sorted(set().union(*names))
        self._has_part = [[float(part in name) for part in parts] for name in names]
        self.input_marks = nn.Linear(len(parts) * len(TOKEN_MARKS) + len(ROLES), embedding_size, bias=False)
        self.input_state = nn.Linear(len(parts) * len(SLOT_MARKS), embedding_size, bias=False)

        self.slot_weights = nn.Linear(len(parts), (5 + len(GATES)) * size, bias=False)
        self.token = nn.Linear(width, size)
        self.token_marks = nn.Linear(len(TOKEN_MARKS), size, bias=False)
        self.first = nn.Linear(width + slots * len(SLOT_MARKS), size)
        self.slot_marks = nn.Linear(len(SLOT_MARKS), size, bias=False)
        self.mixer = nn.Sequential(nn.Linear(2 * size, size), nn.GELU())
        self.referrer = nn.Linear(size, size)

    def marks(self, roles: Tensor, token_marks: Tensor, slot_marks: Tensor) -> Tensor | float:
        """Return what is added to each token's embedding, so that the encoder knows the state."""
        has_part = token_marks.new_tensor(self._has_part)
        on_tokens = (token_marks.mT @ has_part).clamp(max=1).flatten(2)
        own_roles = nn.functional.one_hot(roles, len(ROLES)).to(on_tokens.dtype)
        state = self.input_state((slot_marks.mT @ has_part).clamp(max=1).flatten(1))
        is_first = (torch.arange(roles.shape[1], device=roles.device) == 0)[:, None]
        return MARK_SCALE * (
            self.input_marks(torch.cat([on_tokens, own_roles], 2)) + is_first * state[:, None]
        )

    def forward(
        self, tokens: Tensor, mask: Tensor, token_marks: Tensor, slot_marks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the logits of the gates, the spans and the referrals, as `TripPyOutput` has them."""
        weights = self.slot_weights(token_marks.new_tensor(self._has_part)).unflatten(1, (5 + len(GATES), -1))
        query, key, scorers, gates = weights[:, 0], weights[:, 1], weights[:, 2:5], weights[:, 5:]
        own = query + self.slot_marks(slot_marks)

        seen = gelu(self.token(tokens)[:, :, None] + self.token_marks(token_marks) + own[:, None])
        scores = torch.einsum("btsh,skh->btsk", seen, scorers)
        span, interest = scores[..., :2], scores[..., 2]
        attention = interest.float().masked_fill(~mask[..., None], -torch.inf).softmax(1)
        pooled = torch.einsum("bts,btsh->bsh", attention.to(seen.dtype), seen)

        overall = gelu(self.first(torch.cat([tokens[:, 0], slot_marks.flatten(1)], 1))[:, None] + own)
        summary = self.mixer(torch.cat([pooled, overall], 2)) + pooled
        refer = self.referrer(summary) @ (key + own).mT / key.shape[1] ** 0.25
        return torch.einsum("bsh,sgh->bsg", summary, gates), span, refer


HEADS: dict[str, type[PublishedHeads | SharedHeads]] = {"published": PublishedHeads, "shared": SharedHeads}
