"""Starts the `stable-add` and `wide-add` heads where they should be, and not at random.

The thesis's added layer starts at random and, on little data, gets too few steps to find which universal acts
go with which of the new labels. A logistic regression finds that at once, and has one best answer.
"""

import random

import torch
from torch import Tensor

from toda_hf.models.encoding import IGNORED
from toda_hf.models.modeling_tagger import TaggerModel
from toda_hf.tasks.acts.collator import TaggerCollator
from toda_hf.tasks.acts.examples import Example

MAX_TURNS = 8_000
TURNS_PER_BATCH = 256
# The prior variance of the weights on the universal acts, the features behind them, and the turn's vector.
ACT_VARIANCE, FEATURE_VARIANCE, TURN_VARIANCE = 1.0, 30.0, 800.0


def fit_stable_head(model: TaggerModel, dialogues: list[Example], collator: TaggerCollator) -> None:
    """Set the head's weights to those of a logistic regression on these dialogues."""
    features, labels = _features(model, dialogues, collator)
    blocks = features.split(model.classifier.in_features, dim=1)
    with torch.no_grad():
        acts = model.classifier(blocks[0])
    # Each act is scaled alone. The features of a block are scaled together, by their mean length.
    scales = torch.cat(
        [
            acts.std(0, correction=0) / ACT_VARIANCE**0.5,
            *(
                (block.var(0, correction=0).sum() / variance).sqrt().expand(block.shape[1])
                for block, variance in zip(blocks, (FEATURE_VARIANCE, TURN_VARIANCE), strict=False)
            ),
        ]
    )
    inputs = torch.cat([acts, features], dim=1)
    scales, centre = scales.clamp(min=1e-3), inputs.mean(0)
    weight, bias = _regress(model, (inputs - centre) / scales, labels)

    weight = weight / scales
    on_acts, on_features = weight.split([acts.shape[1], features.shape[1]], dim=1)
    model.adapter.load_state_dict({"weight": on_acts, "bias": bias - weight @ centre})
    model.shortcut.load_state_dict({"weight": on_features})


@torch.no_grad()
def _features(
    model: TaggerModel, dialogues: list[Example], collator: TaggerCollator
) -> tuple[Tensor, Tensor]:
    """Return what the head's shortcut sees of each labelled turn, and the turn's labels."""
    seen: list[Tensor] = []
    features, labels = [], []
    size = max(TURNS_PER_BATCH // max(map(len, dialogues)), 1)
    dialogues = random.Random(0).sample(dialogues, len(dialogues))
    model.eval()
    with model.shortcut.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
        for start in range(0, len(dialogues), size):
            batch = {
                name: x.to(model.device) for name, x in collator(dialogues[start : start + size]).items()
            }
            model(**batch)
            own = batch["labels"][..., : len(model.config.labels)]
            labelled = (own != IGNORED).any(-1)
            features.append(seen[-1][labelled])
            labels.append(own[labelled])
            seen.clear()
            if sum(map(len, labels)) >= MAX_TURNS:
                break
    return torch.cat(features), torch.cat(labels)


def _regress(model: TaggerModel, inputs: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    weight = inputs.new_zeros(labels.shape[1], inputs.shape[1], requires_grad=True)
    bias = inputs.new_zeros(labels.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [weight, bias], max_iter=200, history_size=20, line_search_fn="strong_wolfe"
    )
    decisions = len(labels) if model.config.is_single_label else (labels != IGNORED).sum()

    def objective() -> Tensor:
        optimizer.zero_grad()
        # The small pull on the bias keeps it finite for a label that these turns lack.
        prior = (weight.square().sum() + 0.01 * bias.square().sum()) / 2
        total = decisions * model.loss(inputs @ weight.T + bias, labels) + prior
        total.backward()
        return total

    optimizer.step(objective)
    return weight.detach(), bias.detach()
