"""The model that a run starts from: a new one over an encoder, or a pre-trained tagger with a head."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig

from toda_hf.data.errors import TodaError, first_line
from toda_hf.data.labels import OUTCOMES, SIGNALS
from toda_hf.models.checks import FORMAT_VERSION
from toda_hf.models.configuration_tagger import TaggerConfig, label_settings
from toda_hf.models.configuration_udat import UDatConfig
from toda_hf.models.families import TAGGERS
from toda_hf.models.modeling_bert import TodaBert
from toda_hf.models.modeling_context import ContextTagger
from toda_hf.models.modeling_tagger import ADDING_HEADS, EncoderTagger, TaggerModel
from toda_hf.models.modeling_udat import UDat
from toda_hf.runtime.checkpoint import family_of, load_model
from toda_hf.tasks.acts import word_vectors
from toda_hf.tasks.acts.distillation.heads import inherit_heads
from toda_hf.tasks.acts.distillation.student import reshaped
from toda_hf.tasks.acts.emoji import add_emoji
from toda_hf.tasks.acts.examples import SPEAKER_SIGNALS, Examples
from toda_hf.tasks.acts.recipe import TaggerRecipe
from toda_hf.training.encoders import dropouts_of


def starting_model(recipe: TaggerRecipe, examples: Examples) -> TaggerModel:
    """Return a new tagger over an encoder, or a pre-trained tagger with a head for the examples' labels."""
    teacher = _teacher(recipe, examples)
    single_label = examples.is_single_label if recipe.single_label is None else recipe.single_label
    if teacher:
        examples = replace(
            examples, labels=teacher.config.labels, speaker_labels=teacher.config.speaker_labels or {}
        )
        single_label = teacher.config.is_single_label
    if single_label and any(
        len(turn.labels or ()) != 1 for turns in examples.train for turn in turns if turn.weights
    ):
        raise TodaError("single_label: some training turns have several labels, or none. Set it to false.")
    try:
        start = _from_tagger if family_of(recipe.base_model) else _from_encoder
    except TodaError as error:
        raise TodaError(f"base_model: {error}") from error
    try:
        model = start(recipe, examples, single_label, dropouts_of(recipe))
    except TodaError:
        raise
    except (OSError, ValueError) as error:
        raise TodaError(f"base_model: Cannot load {recipe.base_model!r}: {first_line(error)}.") from error
    model.config.max_turn_tokens = recipe.max_turn_tokens
    if recipe.emoji:
        if not isinstance(model, EncoderTagger):
            raise TodaError("emoji: udat has no encoder to add them to. Set it to false.")
        add_emoji(model)
    if isinstance(model, ContextTagger):
        model = _with_context_keys(model, recipe, examples, teacher.config if teacher else None)
        if recipe.encoder_layers or recipe.encoder_width:
            model = reshaped(model, recipe)
        if teacher and start is _from_encoder and not recipe.encoder_width:
            inherit_heads(model, teacher, [turn for own in examples.train for turn in own], recipe.data_seed)
    elif recipe.teacher or recipe.encoder_layers:
        raise TodaError("Only the context model takes a teacher or encoder_layers. Set model to context.")
    elif recipe.piece_characters:
        raise TodaError("piece_characters: only the context model reads a turn in pieces. Drop the key.")
    elif recipe.topic_encoder:
        raise TodaError("topic_encoder: only the context model can be held to one. Drop the key.")
    if isinstance(model, TodaBert) and recipe.classifier_dropout is not None:
        model.dropout.p = model.config.classifier_dropout = recipe.classifier_dropout
    return model


def _teacher(recipe: TaggerRecipe, examples: Examples) -> ContextTagger | None:
    """Return the teacher, whose outputs the student gets, if the recipe names one."""
    if recipe.teacher is None:
        for key in ("unlabelled", "rewording", "encoder_width"):
            if getattr(recipe, key):
                raise TodaError(f"{key}: it needs a teacher. Name one, such as `bundled`, or drop the key.")
        return None
    try:
        teacher = load_model(recipe.teacher, TaggerModel)
    except TodaError as error:
        raise TodaError(f"teacher: {error}") from error
    if not isinstance(teacher, ContextTagger):
        raise TodaError(f"teacher: {recipe.teacher} is not a context model. Name one that is.")
    config = teacher.config
    unknown = [name for name in examples.labels if name not in config.labels]
    unknown += sorted({turn.speaker for turns in examples.train for turn in turns} - set(config.speakers))
    if unknown:
        raise TodaError(f"teacher: it does not know the data's {unknown[0]!r}. Train it on this data first.")
    return teacher


def _with_context_keys(
    model: ContextTagger, recipe: TaggerRecipe, examples: Examples, teacher: TaggerConfig | None
) -> ContextTagger:
    """Give the model the heads that the examples can teach. Untaught, the signals would drift, so they go."""
    model.config.lone_turn_weight = recipe.lone_turn_weight
    if recipe.piece_characters is not None:
        model.config.piece_characters = recipe.piece_characters
        model.config.toda_format_version = FORMAT_VERSION
    if teacher:
        return model.with_signals(teacher.signals, teacher.speaker_signals, teacher.outcomes)
    if examples.has_signals:
        # The outcome is mostly read off the signals, so it stays sound as long as those are taught.
        outcomes = OUTCOMES if examples.has_outcomes else model.config.outcomes
        return model.with_signals(SIGNALS, SPEAKER_SIGNALS, outcomes)
    return model.with_signals((), {}, ()) if model.config.signals else model


def _from_encoder(
    recipe: TaggerRecipe, examples: Examples, single_label: bool, dropouts: dict[str, float]
) -> TaggerModel:
    if recipe.head != "auto":
        raise TodaError(f"head: {recipe.head} needs a base_model that toda pre-trained, not a bare encoder.")
    settings = label_settings(examples.labels, examples.speaker_labels, single_label)
    if recipe.model == "udat":
        tokenizer = word_vectors.word_tokenizer(turn.text for turns in examples.train for turn in turns)
        vectors, source = _vectors(recipe, recipe.base_model, word_vectors.words_of(tokenizer))
        shape = {"vocab_size": len(vectors), "embedding_size": vectors.shape[1]}
        udat = UDat(UDatConfig(**shape, word_vectors=source, **settings))  # type: ignore[arg-type]
        udat.words.load_state_dict({"weight": vectors})
        udat.tokenizer = tokenizer
        return udat

    base = AutoConfig.from_pretrained(recipe.base_model, trust_remote_code=False)
    if base.is_encoder_decoder:
        raise TodaError(
            f"base_model: a tagger needs a BERT-like encoder, and {recipe.base_model} is not one."
        )
    family: Any = TAGGERS[recipe.model or "context"]
    if family is ContextTagger:
        settings["context_size"] = recipe.context_size
    dropouts = {name: value for name, value in dropouts.items() if hasattr(base, name)}
    return family.from_encoder(recipe.base_model, dropouts, **settings)


def _from_tagger(
    recipe: TaggerRecipe, examples: Examples, single_label: bool, dropouts: dict[str, float]
) -> TaggerModel:
    model = load_model(recipe.base_model, TaggerModel, dropouts)
    if recipe.model is not None and not isinstance(model, TAGGERS[recipe.model]):
        raise TodaError(f"model: {recipe.base_model} is a {model.config.model_type}, not a {recipe.model}.")
    if recipe.head == "auto" and model.config.labels == examples.labels:
        model.config.update(label_settings(examples.labels, examples.speaker_labels, single_label))
    else:
        head = _choose_head(model, examples.labels) if recipe.head == "auto" else recipe.head
        try:
            model = model.with_head(
                head, examples.labels, examples.speaker_labels, single_label, keep_signals=True
            )
        except ValueError as error:
            raise TodaError(f"head: {error}.") from error
    if isinstance(model, UDat):
        _learn_words(model, recipe, examples)
    return model


def _choose_head(model: TaggerModel, labels: list[str]) -> str:
    if model.config.head in ADDING_HEADS:
        return "replace"
    if set(labels) <= set(model.config.classifier_labels):
        return "filter"
    return next(head for head in ("wide-add", "stable-add", "add") if head in model.heads)


def _learn_words(model: UDat, recipe: TaggerRecipe, examples: Examples) -> None:
    """Give a pre-trained U-DAT the words that only the new data has, from the vectors it started from."""
    known = word_vectors.words_of(model.tokenizer)
    tokenizer = word_vectors.word_tokenizer((turn.text for turns in examples.train for turn in turns), known)
    if new := word_vectors.words_of(tokenizer)[len(known) :]:
        source = model.config.word_vectors
        if source.endswith(".vec") != (recipe.word_vectors is not None):
            raise TodaError(
                f"word_vectors: it must match {recipe.base_model}, whose words came from {source}."
            )
        vectors, _ = _vectors(recipe, source, new)
        if vectors.shape[1] != model.config.embedding_size:
            raise TodaError(f"word_vectors: {recipe.base_model} has vectors of another size, from {source}.")
        table = torch.cat([model.words.weight.detach(), vectors])
        model.words = torch.nn.Embedding.from_pretrained(table, freeze=False)
        model.config.vocab_size = len(table)
    model.tokenizer = tokenizer


def _vectors(recipe: TaggerRecipe, encoder: str, words: list[str]) -> tuple[torch.Tensor, str]:
    if recipe.word_vectors is None:
        return word_vectors.encoder_vectors(encoder, words), encoder
    path = Path(recipe.word_vectors)
    if path.suffix != ".vec" or not path.is_file():
        raise TodaError(f"word_vectors: {path} is not a .vec file. Download and unzip one of fastText's.")
    return word_vectors.fasttext_vectors(path, words), path.name
