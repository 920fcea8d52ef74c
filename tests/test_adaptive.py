"""Adaptive pre-training: what its objectives hide, and the checkpoints that it makes."""

import json
import random
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForMaskedLM, AutoTokenizer

from conftest import ROOT, toda
from invented_states import SPLITS
from toda_hf import Tagger, Tracker
from toda_hf.tasks.adaptive.masking import Corruption, Masking
from toda_hf.tasks.adaptive.text import corpus_texts
from toda_hf.tasks.registry import read_recipe

IGNORED = -100
BLOCKS = st.lists(st.integers(0, 40), min_size=1, max_size=200)  # the lowest ids are special
SEEDS = st.integers(0, 1_000).map(random.Random)


@pytest.fixture(scope="module")
def tokenizers(encoder, t5):
    return AutoTokenizer.from_pretrained(encoder), AutoTokenizer.from_pretrained(t5)


def ordinary(block, tokenizer):
    return sum(token not in tokenizer.all_special_ids for token in block)


def span_lengths(labels):
    return [len(list(run)) for is_hidden, run in groupby(labels, IGNORED.__ne__) if is_hidden]


@given(block=BLOCKS, rng=SEEDS, max_span=st.sampled_from([None, 5]))
def test_masking_hides_15_percent_and_never_a_special_token(tokenizers, block, rng, max_span):
    tokenizer = tokenizers[0]
    ids, labels = Masking(tokenizer, max_span)(block, rng)
    hidden = [label for label in labels if label != IGNORED]
    assert abs(len(hidden) - 0.15 * ordinary(block, tokenizer)) <= 1
    assert ordinary(hidden, tokenizer) == len(hidden)
    assert [id_ if label == IGNORED else label for id_, label in zip(ids, labels, strict=True)] == block
    assert max_span is None or max(span_lengths(labels), default=0) <= max_span


def test_spans_have_every_length_from_1_to_5_and_most_become_the_mask(tokenizers):
    tokenizer, rng = tokenizers[0], random.Random(0)
    pairs = [Masking(tokenizer, 5)([9] * 60, rng) for _ in range(300)]
    assert {length for _, labels in pairs for length in span_lengths(labels)} == {1, 2, 3, 4, 5}
    masks = sum(ids.count(tokenizer.mask_token_id) for ids, _ in pairs)
    assert masks / (300 * 60) == pytest.approx(0.8 * 0.15, abs=0.01)


@given(block=BLOCKS, rng=SEEDS)
def test_t5s_input_and_target_rebuild_the_original(tokenizers, block, rng):
    tokenizer = tokenizers[1]
    sentinels = [tokenizer.convert_tokens_to_ids(f"<extra_id_{number}>") for number in range(100)]
    ids, (*target, end) = Corruption(tokenizer)(block, rng)
    spans = {}
    for token in target:
        if token in sentinels:
            span = spans[token] = []
        else:
            span.append(token)
    assert end == tokenizer.eos_token_id
    assert list(spans) == sentinels[: len(spans)]
    assert [token for id_ in ids for token in spans.get(id_, [id_])] == block
    assert all(1 <= ordinary(span, tokenizer) == len(span) <= 5 for span in spans.values())
    assert abs(sum(map(len, spans.values())) - 0.15 * ordinary(block, tokenizer)) <= 1


def test_task_adaptive_text_is_the_training_split(make_recipe, state_dataset):
    recipe = make_recipe(objective="masked-spans", data=str(state_dataset), config="multiwoz21-states")
    assert corpus_texts(read_recipe(recipe)).train == [[turn[1] for turn in own] for own in SPLITS["train"]]


def test_domain_then_task_gives_an_ordinary_checkpoint_that_any_recipe_takes(
    train, state_dataset, tracker_keys
):
    keys = {"data": str(state_dataset), "block_size": 32, "learning_rate": 1e-2, "freeze_embeddings": False}
    domain = train(objective="masked-tokens", config="dialoglue-text", max_steps=1, **keys)
    task = train(
        objective="masked-spans", config="sim-m-states", base_model=str(domain), max_steps=30, **keys
    )
    before, after = (json.loads((own / "results.json").read_text())["eval_loss"] for own in (domain, task))
    assert after < before - 0.5
    assert not AutoModelForMaskedLM.from_pretrained(task, output_loading_info=True)[1]["missing_keys"]
    assert "| BANKING77" in (domain / "README.md").read_text()
    assert "model.safetensors" in toda("push", task, "a/b", "--dry-run").out
    assert "affirm" in Tagger(train(base_model=str(task))).labels
    assert "hotel-area" in Tracker(train(**tracker_keys["trippy"], base_model=str(task))).slots


def test_it_adapts_to_a_users_unlabelled_log(encoder, tmp_path):
    flags = ["--data", ROOT / "examples" / "support_chats.csv", "--base_model", encoder, "--max_steps", 2]
    run = toda("train", ROOT / "recipes" / "adapt-minilm.yaml", *flags, "--out", tmp_path / "adapted")
    assert run.status == 0, run.err
    assert "support_chats" in (tmp_path / "adapted" / "README.md").read_text()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"objective": "span-corruption"}, "needs a T5"),
        ({"objective": "masked-spans", "head": "add"}, "no use"),
    ],
)
def test_an_objective_that_does_not_fit_is_refused(make_recipe, keys, message):
    assert message in toda("train", make_recipe(**keys)).error
