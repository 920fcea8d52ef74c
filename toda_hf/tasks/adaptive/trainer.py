"""The trainer of adaptive pre-training, and the model that it starts from."""

import random
from functools import partial
from typing import Any, cast

import torch
from torch.nn.functional import cross_entropy
from transformers import (
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    TrainingArguments,
)
from transformers.utils import ModelOutput

from toda_hf.data.errors import TodaError
from toda_hf.models.encoding import IGNORED
from toda_hf.models.modeling_tracker import padded
from toda_hf.tasks.adaptive.masking import MAX_SPAN, Corruption, Masking, Pair
from toda_hf.tasks.adaptive.recipe import CORRUPTION, AdaptiveRecipe
from toda_hf.tasks.adaptive.text import Texts, in_blocks
from toda_hf.training.encoders import load_base
from toda_hf.training.epochs import EpochDataset
from toda_hf.training.trainer import TodaTrainer


class LanguageModel(PreTrainedModel):
    """For type annotations: any masked language model or T5, once it has been given its tokenizer."""

    tokenizer: PreTrainedTokenizerBase


class AdaptiveTrainer(TodaTrainer):
    """Trains a language model to restore hidden tokens."""

    def __init__(self, **kwargs: Any) -> None:
        self.language_model = kwargs["model"]
        super().__init__(**kwargs)
        self.model_accepts_loss_kwargs = True  # `compute_loss` divides by the whole batch's labels

    def is_head(self, name: str) -> bool:
        """Return whether a weight is in BERT's layers for the objective, which a sentence encoder lacks."""
        model = self.language_model
        return not model.config.is_encoder_decoder and not name.startswith(f"{model.base_model_prefix}.")

    def compute_loss(
        self,
        model: torch.nn.Module,
        inputs: dict[str, torch.Tensor],
        return_outputs: bool = False,
        num_items_in_batch: torch.Tensor | int | None = None,
    ) -> torch.Tensor | tuple[torch.Tensor, ModelOutput]:
        """Return the mean cross-entropy of the hidden tokens, over the batch of all processes."""
        labels, inner = inputs["labels"], self.language_model
        hidden = labels != IGNORED
        given = {name: inputs[name] for name in ("input_ids", "attention_mask")}
        if inner.config.is_encoder_decoder:
            given["decoder_input_ids"] = inner.prepare_decoder_input_ids_from_labels(labels)
        # Scoring the vocabulary where nothing is hidden would double a small encoder's cost.
        only_hidden = inner.get_output_embeddings().register_forward_pre_hook(lambda _, x: x[0][hidden])
        try:
            outputs = model(**given)
        finally:
            only_hidden.remove()
        total = cross_entropy(outputs.logits.float(), labels[hidden], reduction="sum")
        if num_items_in_batch is None:
            loss = total / hidden.sum().clamp(min=1)
        else:
            loss = total * self.args.world_size / torch.as_tensor(num_items_in_batch).clamp(min=1)
        return (loss, outputs) if return_outputs else loss


def starting_model(recipe: AdaptiveRecipe, examples: Texts) -> LanguageModel:
    """Return the base model with the layers that its objective needs, and its tokenizer."""
    is_t5 = recipe.objective == CORRUPTION
    model, tokenizer, whole = load_base(recipe, AutoModelForSeq2SeqLM if is_t5 else AutoModelForMaskedLM)
    if whole is not None and not is_t5:
        encoder, model = model, AutoModelForMaskedLM.from_config(model.config, trust_remote_code=False)
        model.base_model.load_state_dict(encoder.state_dict(), strict=False)
    if ("<extra_id_0>" not in tokenizer.get_vocab()) if is_t5 else tokenizer.mask_token_id is None:
        raise TodaError(f"base_model: {recipe.base_model} has no token to hide text with.")
    model = cast(LanguageModel, model)
    model.tokenizer = tokenizer
    return model


def make_trainer(
    recipe: AdaptiveRecipe, arguments: TrainingArguments, examples: Texts, model: LanguageModel
) -> AdaptiveTrainer:
    """Return a trainer that hides other tokens of the texts in each epoch."""
    tokenizer, seed = model.tokenizer, recipe.data_seed
    if recipe.freeze_embeddings:
        model.get_input_embeddings().requires_grad_(False)
    spans = MAX_SPAN if recipe.objective == "masked-spans" else None
    hide = Corruption(tokenizer) if recipe.objective == CORRUPTION else Masking(tokenizer, spans)
    train, validation = (
        in_blocks(talks, tokenizer, recipe.block_size, seed)
        for talks in (examples.train, examples.validation)
    )
    if not train:
        raise TodaError(f"{recipe.data} has no text to learn from.")
    rng = random.Random(0)  # the same tokens are hidden in every run, so that losses can be compared
    return AdaptiveTrainer(
        model=model,
        args=arguments,
        head_learning_rate=recipe.head_learning_rate,
        data_collator=partial(_collate, pad=tokenizer.pad_token_id),
        train_dataset=EpochDataset(train, (train[0], [IGNORED] * len(train[0])), hide, seed),
        eval_dataset=[hide(block, rng) for block in validation] or None,
        processing_class=tokenizer,
    )


def _collate(pairs: list[Pair], pad: int) -> dict[str, torch.Tensor]:
    return {
        "input_ids": torch.from_numpy(padded([ids for ids, _ in pairs], pad)),
        "attention_mask": torch.from_numpy(padded([[1] * len(ids) for ids, _ in pairs])),
        "labels": torch.from_numpy(padded([labels for _, labels in pairs], IGNORED)),
    }
