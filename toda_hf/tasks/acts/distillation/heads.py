"""Starts a student over a bare encoder with its teacher's heads, so that only the encoder has far to go."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad

from toda_hf.data.dialogue import Turn
from toda_hf.models.encoding import encode_dialogues
from toda_hf.models.modeling_context import ContextTagger
from toda_hf.models.pooling import pool_turns
from toda_hf.models.precision import native_precision

FITTED_TURNS = 3000
RIDGE = 0.03
OWN_WEIGHTS = ("encoder.", "turn_norm.", "speaker_embedding.")


@torch.no_grad()
def inherit_heads(student: ContextTagger, teacher: ContextTagger, turns: Sequence[Turn], seed: int) -> None:
    """Copy the teacher's heads, if they are of the student's shape, and fit their inputs to its vectors."""
    own = student.state_dict()
    heads = {
        name: weight for name, weight in teacher.state_dict().items() if not name.startswith(OWN_WEIGHTS)
    }
    if any(name not in own or own[name].shape != weight.shape for name, weight in heads.items()):
        return
    student.load_state_dict(own | heads)
    sample = random.Random(seed).sample(turns, min(len(turns), FITTED_TURNS))
    given, wanted = pad(_what_heads_read(student, sample), (0, 1), value=1), _what_heads_read(teacher, sample)
    ridge = RIDGE * len(sample) * torch.eye(given.shape[1])
    fit = torch.linalg.solve(given.T @ given + ridge, given.T @ wanted)
    mapping, shift = fit[:-1], fit[-1]
    readers = (
        (student.get_parameter("context.weight_ih_l0"), student.get_parameter("context.bias_ih_l0")),
        (student.mixer.weight[:, : len(mapping)], student.mixer.bias),
    )
    for weight, bias in readers:
        bias.add_(weight @ shift)
        weight.copy_(weight @ mapping.T)


def _what_heads_read(model: ContextTagger, turns: Sequence[Turn]) -> Tensor:
    config = model.config
    arrays = encode_dialogues([turns], model.tokenizer, config.speakers, config.max_turn_tokens)
    ids, mask, speakers = (torch.from_numpy(array[0]) for array in arrays.values())
    with model.predicting(), torch.autocast("cpu", enabled=native_precision(on_cpu=True) == "bf16"):
        vectors, _ = pool_turns(model.encoder, ids, mask, "mean")
    return model.turn_norm(vectors) + model.speaker_embedding(speakers)
