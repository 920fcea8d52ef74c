"""Runs an encoder over turns of many lengths without paying for padding, and pools each turn."""

from collections.abc import Iterator
from typing import Literal

import torch
from torch import Tensor
from transformers import PreTrainedModel

# Encoders known to take a mask for each token, and positions that count from 0.
PACKABLE = {"bert"}
MIN_ROW_TOKENS = 48
CALL_TOKENS = 2048  # bounds the memory of one call of the encoder
PADDING_PER_CALL = 128  # the padding that costs about as much as one more call

Pooling = Literal["mean", "first"]


def pool_turns(
    encoder: PreTrainedModel,
    input_ids: Tensor,
    attention_mask: Tensor,
    pooling: Pooling,
    with_states: bool = False,
) -> tuple[Tensor, tuple[Tensor, ...] | None]:
    """Return a vector for each turn and, if asked, the states of its tokens at each layer of the encoder.

    The last dimension of the input counts tokens. Those before it are kept.
    """
    shape, ids, mask = input_ids.shape[:-1], input_ids.flatten(0, -2), attention_mask.flatten(0, -2)
    if not with_states:
        return _pool_rows(encoder, ids, mask, pooling).unflatten(0, shape), None
    encoded = encoder(input_ids=ids, attention_mask=mask, output_hidden_states=True)
    states = tuple(layer.unflatten(0, shape) for layer in encoded.hidden_states)
    return _pooled(encoded[0], mask, pooling).unflatten(0, shape), states


def _pool_rows(
    encoder: PreTrainedModel, input_ids: Tensor, attention_mask: Tensor, pooling: Pooling
) -> Tensor:
    """Return a vector for each right-padded row, or zeros for an empty one. Equal rows are encoded once."""
    # With the negated length in front, sorted rows run from the longest to the empty.
    rows = torch.cat([-attention_mask.sum(1, keepdim=True), input_ids], dim=1)
    distinct, positions = rows.unique(dim=0, return_inverse=True)
    lengths = [length for length in (-distinct[:, 0]).tolist() if length]
    pool = _packed if encoder.config.model_type in PACKABLE else _grouped
    empty = torch.zeros(len(distinct) - len(lengths), encoder.config.hidden_size, device=rows.device)
    vectors = torch.cat([*pool(encoder, distinct[:, 1:], lengths, pooling), empty])
    return vectors.index_select(0, positions)


def _pooled(tokens: Tensor, mask: Tensor, pooling: Pooling) -> Tensor:
    tokens = tokens.float() * mask[..., None]
    return tokens[:, 0] if pooling == "first" else tokens.sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def _grouped(
    encoder: PreTrainedModel, input_ids: Tensor, lengths: list[int], pooling: Pooling
) -> Iterator[Tensor]:
    """Encode runs of turns of like length together."""
    start = 0
    while start < len(lengths):
        longest, end, padding = lengths[start], start + 1, 0
        while end < len(lengths) and (end - start) * longest < CALL_TOKENS and padding < PADDING_PER_CALL:
            padding += longest - lengths[end]
            end += 1
        sizes = input_ids.new_tensor(lengths[start:end])[:, None]
        mask = torch.arange(longest, device=sizes.device) < sizes
        tokens = encoder(input_ids=input_ids[start:end, :longest], attention_mask=mask.long())[0]
        yield _pooled(tokens, mask, pooling)
        start = end


def _packed(
    encoder: PreTrainedModel, input_ids: Tensor, lengths: list[int], pooling: Pooling
) -> Iterator[Tensor]:
    """Encode several turns in each row, with a mask that hides them from each other."""
    start = 0
    while start < len(lengths):
        width = max(lengths[start], MIN_ROW_TOKENS)
        places = _first_fit(lengths[start:], width, max(CALL_TOKENS // width, 1))
        sizes = input_ids.new_tensor(lengths[start : start + len(places)])
        turn, position = (torch.arange(width, device=sizes.device) < sizes[:, None]).nonzero().unbind(1)
        slots = sizes.new_tensor(places)[turn] + position

        # For each slot: its token, its position in its turn, and its turn, which is 0 for padding.
        layout = sizes.new_zeros(3, (max(places) // width + 1) * width)
        layout[:, slots] = torch.stack([input_ids[start + turn, position], position, turn + 1])
        ids, position_ids, owners = layout.unflatten(1, (-1, width))
        apart = owners[:, None, :, None] != owners[:, None, None, :]
        mask = apart.to(encoder.get_input_embeddings().weight.dtype) * torch.finfo(torch.float16).min
        tokens = encoder(input_ids=ids, position_ids=position_ids, attention_mask=mask)[0]
        tokens = tokens.flatten(0, 1).index_select(0, slots).float()
        if pooling == "first":
            yield tokens[position == 0]
        else:
            yield tokens.new_zeros(len(sizes), tokens.shape[1]).index_add(0, turn, tokens) / sizes[:, None]
        start += len(places)


def _first_fit(lengths: list[int], width: int, max_rows: int) -> list[int]:
    """Return where each turn starts, counting along the rows, for as many of the first turns as fit."""
    used = [0] * max_rows
    places = []
    for length in lengths:
        row = next((row for row, taken in enumerate(used) if taken + length <= width), None)
        if row is None:
            break
        places.append(row * width + used[row])
        used[row] += length
    return places
