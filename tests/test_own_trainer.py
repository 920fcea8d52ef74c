"""The models as a researcher uses them: under a stock `Trainer`, as subclasses, and looked into."""

import copy
import pickle

import numpy as np
import pytest
import torch
from datasets import load_dataset
from torch.testing import assert_close
from transformers import AutoModel, AutoTokenizer, EvalPrediction, Trainer, TrainingArguments, set_seed

import toda_hf.auto  # noqa: F401
from conftest import toda
from invented_states import booking, rows_of
from toda_hf import (
    ContextTagger,
    MinTL,
    Tagger,
    TaggerCollator,
    TodaBert,
    TodaError,
    Tracker,
    TrackerCollator,
    TripPy,
    UDat,
)
from toda_hf.models.encoding import IGNORED

FAMILIES = pytest.mark.parametrize("family", [ContextTagger, TodaBert, UDat, TripPy, MinTL])
STATES = rows_of([booking(), booking("old town", "dontcare", "Keel House", "19:45", cancels=False)[:5]])
TURNS = [{key: row[key] for key in ("dialogue_id", "speaker", "text")} for row in STATES]
LABELLED = [turn | {"labels": ["ask" if "?" in turn["text"] else "tell"]} for turn in TURNS]


@pytest.fixture
def new(encoder, t5):
    """Makes an untrained model of a class, without dropout, and returns its collator and examples."""

    def new(class_):
        set_seed(0)
        steady = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
        known, labels = TrackerCollator.known_values(STATES), {"id2label": {0: "ask", 1: "tell"}}
        if issubclass(class_, MinTL):
            model = class_.from_encoder(
                t5, {"dropout_rate": 0}, known_values=known, max_tokens=0, max_change_tokens=30
            )
        elif issubclass(class_, TripPy):
            model = class_.from_encoder(encoder, steady, known_values=known, classifier_dropout=0.0)
        elif issubclass(class_, UDat):
            tokenizer = AutoTokenizer.from_pretrained(encoder)
            sizes = dict.fromkeys(("embedding_size", "utterance_size", "dialogue_size"), 8)
            model = class_(class_.config_class(vocab_size=len(tokenizer), **sizes, **labels))
            model.tokenizer = tokenizer
        else:
            model = class_.from_encoder(encoder, steady, **labels, classifier_dropout=0.0)
        is_tracker = isinstance(model, TripPy | MinTL)
        collator = (TrackerCollator if is_tracker else TaggerCollator)(model)
        return collator, collator.examples(STATES if is_tracker else LABELLED)

    return new


def answers(model, family):
    if issubclass(family, TripPy | MinTL):
        return [turn["state"] for turn in Tracker(model).track(TURNS)]
    return [turn["acts"] for turn in Tagger(model).tag(TURNS)]


def gradients(model, batch, run=None):
    model.train().zero_grad()
    (run or model)(**batch).loss.backward()
    return {name: weight.grad.clone() for name, weight in model.named_parameters() if weight.grad is not None}


@pytest.mark.slow
@FAMILIES
def test_a_stock_trainer_teaches_every_family_its_data(new, family, tmp_path):
    collator, examples = new(family)
    settings = {"max_steps": 120 if family is MinTL else 50, "per_device_eval_batch_size": 1, "use_cpu": True}
    trainer = Trainer(
        collator.model,
        TrainingArguments(tmp_path, learning_rate=1e-2, save_strategy="no", **settings),
        data_collator=collator,
        train_dataset=examples,
        eval_dataset=examples,
        compute_metrics=collator.compute_metrics,
    )
    is_tracker = family in (TripPy, MinTL)
    score = "eval_turn_accuracy" if is_tracker else "eval_micro_f1"
    assert trainer.evaluate()[score] < 0.9
    trainer.train()
    assert trainer.evaluate()[score] == 1
    trainer.save_model()
    expected = [row["state"] for row in STATES] if is_tracker else [row["labels"] for row in LABELLED]
    assert answers(collator.model, family) == answers(tmp_path, family) == expected


def test_a_wrong_span_makes_its_turn_wrong(new):
    collator, examples = new(TripPy)
    batch = collator([examples[0], examples[1]])
    true = tuple(batch[name].numpy() for name in ("labels", "span_labels", "refer_labels"))
    found = [own.astype(float) for own in true]
    found[1][0] = np.roll(found[1][0], 1, axis=0)
    assert collator.compute_metrics(EvalPrediction(tuple(found), true)) == {"turn_accuracy": 0.5}


def test_examples_for_training_have_other_values_each_time(new):
    collator, plain = new(TripPy)
    noisy = collator.examples(STATES, for_training=True)
    assert len({noisy[0].state["restaurant-area"] for _ in range(30)}) > 3
    assert {plain[0].state["restaurant-area"] for _ in range(30)} == {"quay"}


def test_a_label_or_a_slot_that_the_model_lacks_is_refused(new):
    with pytest.raises(TodaError, match=r"'tel'.*Did you mean 'tell'"):
        new(TodaBert)[0].examples([turn | {"labels": ["tel"]} for turn in TURNS])
    with pytest.raises(TodaError, match="lack the slot 'colour'"):
        new(TripPy)[0].examples([row | {"state": {"colour": "red"}} for row in STATES])


def test_a_turn_of_the_dataset_teaches_only_what_its_corpus_labels(
    tiny_model, dataset, state_dataset, trippy
):
    model, split = ContextTagger.from_pretrained(tiny_model), load_dataset(str(dataset), "universal")["train"]
    collator = TaggerCollator(model)
    labels = collator(collator.examples(split))["labels"]
    assert (labels == 1).sum() == sum(len(own or ()) for own in split["labels"])
    assert len({tuple(turn.tolist()) for turn in (labels != IGNORED).flatten(0, 1)}) > 3  # speakers, padding
    split = load_dataset(str(state_dataset), "multiwoz21-states")["train"]
    steps = TrackerCollator(TripPy.from_pretrained(trippy)).examples(split)
    assert len(steps) == list(split["speaker"]).count("user")
    assert "restaurant-name" in steps[2].memory.offered


@FAMILIES
def test_hidden_states_need_no_labels_and_leave_the_logits_alone(new, family):
    collator, examples = new(family)
    batch = {name: own for name, own in collator([examples[0], examples[1]]).items() if "labels" not in name}
    model = collator.model.eval()
    plain, output = model(**batch), model(**batch, output_hidden_states=True)
    assert plain.loss is None
    assert not any("hidden_states" in name for name in plain)
    states = output.encoder_hidden_states if family is MinTL else output.hidden_states
    assert [layer.shape[:-1] for layer in states] == [batch["input_ids"].shape] * 2
    assert_close(output[0], plain[0], atol=1e-5, rtol=0)
    if family not in (TripPy, MinTL):
        assert_close(model.classifier(output.turn_vectors), output.logits)
    model.config.output_hidden_states = True
    assert model(**batch).keys() == output.keys()


def test_mintl_gives_the_loss_and_the_logits_of_its_t5(new):
    collator, examples = new(MinTL)
    batch = collator(list(examples))
    expected, known = collator.model.encoder(**batch), batch["labels"] != IGNORED
    for training in (True, False):
        output = collator.model.train(training)(**batch)
        assert_close((output.loss, output.logits[known]), (expected.loss, expected.logits[known]))
    assert_close(collator.model(batch["input_ids"], batch["attention_mask"]).logits, expected.logits[:, :1])


@FAMILIES
def test_checkpointing_keeps_fewer_activations_for_the_same_gradients(new, family):
    collator, examples = new(family)
    model, batch = collator.model, collator([examples[0], examples[1]])

    def run():
        sizes = []
        with torch.autograd.graph.saved_tensors_hooks(lambda x: sizes.append(x.numel()) or x, lambda x: x):
            output = model.train()(**batch)
        return sum(sizes), gradients(model, {}, lambda: output)

    kept, expected = run()
    model.activation_checkpointing_enable()
    fewer, found = run()
    assert fewer < kept
    assert_close(found, expected)


@FAMILIES
def test_new_tokens_get_embeddings_that_are_saved(new, family, tmp_path):
    collator, examples = new(family)
    model = collator.model
    before = model.get_input_embeddings().weight.clone()
    model.tokenizer.add_tokens(["zeppelin"])
    model.resize_token_embeddings(len(model.tokenizer))
    model.save_pretrained(tmp_path)
    loaded = family.from_pretrained(tmp_path)
    assert_close(loaded.state_dict(), model.state_dict())
    assert_close(loaded.get_input_embeddings().weight[:-1], before)
    batch = collator([examples[0]])
    batch["input_ids"][..., 1] = loaded.tokenizer.convert_tokens_to_ids("zeppelin")
    loaded(**batch).loss.backward()
    assert loaded.get_input_embeddings().weight.grad[len(before)].any()


@FAMILIES
def test_a_replica_for_a_second_gpu_gives_the_same_gradients(new, family):
    def replica(module):
        """Copy a module as `DataParallel` does, which leaves its weights as plain attributes."""
        own = module._replicate_for_data_parallel()
        own._modules = {name: child and replica(child) for name, child in module._modules.items()}
        for name, weight in module._parameters.items():
            setattr(own, name, None if weight is None else weight * 1)
        return own

    collator, examples = new(family)
    model, batch = collator.model.train(), collator([examples[0], examples[1]])
    assert not list(replica(model).parameters())
    assert_close(gradients(model, batch, replica(model)), gradients(model, batch))


@pytest.mark.parametrize("family", [ContextTagger, TodaBert, UDat])
def test_a_saved_subclass_tags_as_itself_in_a_batch_and_live(new, family, tmp_path):
    class Contrary(family):
        def forward(self, *args, **kwargs):
            output = super().forward(*args, **kwargs)
            output.logits = -output.logits
            return output

    def asks(tagged):
        return np.array([turn["scores"]["ask"] for turn in tagged])

    model = new(Contrary)[0].model
    model.save_pretrained(tmp_path)
    assert type(AutoModel.from_pretrained(tmp_path)) is Contrary
    expected = 1 - asks(Tagger(family.from_pretrained(tmp_path)).tag(TURNS[:4]))
    for tagger in (Tagger(model), Tagger(tmp_path)):
        session = tagger.session()
        for tagged in (tagger.tag(TURNS[:4]), [session.add(turn) for turn in TURNS[:4]]):
            np.testing.assert_allclose(asks(tagged), expected, atol=2e-4)


def test_a_tracker_with_its_own_config_and_weights_loads_as_itself(new, tmp_path):
    class EagerConfig(TripPy.config_class):
        model_type = "eager-trippy"

    class Eager(TripPy):
        config_class = EagerConfig

        def __init__(self, config):
            super().__init__(config)
            self.gate_bias = torch.nn.Parameter(torch.zeros(8))

        def forward(self, **batch):
            output = super().forward(**batch)
            output.gate_logits = output.gate_logits + self.gate_bias
            return output

    model = new(Eager)[0].model
    model.gate_bias.data[2] = 100  # the gate for `dontcare`
    model.save_pretrained(tmp_path)
    assert answers(tmp_path, TripPy)[0] == dict.fromkeys(model.config.slots, "dontcare")


def test_a_subclass_that_is_not_imported_is_refused(new, tmp_path):
    new(ContextTagger)[0].model.save_pretrained(tmp_path)
    config = tmp_path / "config.json"
    config.write_text(config.read_text().replace('"ContextTagger"', '"Elsewhere"'))
    with pytest.raises(TodaError, match="the class Elsewhere, and toda does not have its code"):
        Tagger(tmp_path)
    with pytest.raises(TodaError, match="Elsewhere"):
        AutoModel.from_pretrained(tmp_path)
    assert "architectures" in toda("export", "--model", tmp_path, "-o", tmp_path / "onnx").error


@pytest.mark.parametrize("name", ["onnx", "torch", "udat", "in memory", "tracker"])
def test_a_pickled_session_goes_on_where_it_was(families, trippy, name):
    session = {
        "onnx": lambda: Tagger(families["context"], backend="onnx"),
        "torch": lambda: Tagger(families["context"], backend="torch"),
        "udat": lambda: Tagger(families["udat"]),
        "in memory": lambda: Tagger(ContextTagger.from_pretrained(families["context"])),
        "tracker": lambda: Tracker(trippy),
    }[name]().session()
    afresh = copy.copy(session)
    for turn in TURNS[:4]:
        session.add(turn)
    assert pickle.loads(pickle.dumps(session)).add(TURNS[4]) == session.add(TURNS[4]) != afresh.add(TURNS[4])
