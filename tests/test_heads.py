import pytest
import torch
from safetensors.torch import load_file

from conftest import toda
from toda_hf import ACTS, ContextTagger, Tagger, TodaBert, UDat

USER_ACTS = [act for act in ACTS if not act.startswith("sys-")]
CLASSES = {"bert": TodaBert, "context": ContextTagger, "udat": UDat}
HEADS = [(family, head) for family, model in CLASSES.items() for head in model.heads]
NEW_WEIGHTS = {
    "filter": set(),
    "replace": {"classifier"},
    "add": {"adapter"},
    "stable-add": {"adapter", "shortcut"},
    "wide-add": {"adapter", "shortcut"},
}


@pytest.fixture(scope="module")
def pretrained(train, tiny_model):
    quick = {
        "max_steps": 400,
        "learning_rate": 5e-3,
        "head_learning_rate": 5e-3,
        "encoder_dropout": 0,
        "freeze_embeddings": False,
    }
    bert = train(model="bert", speakers="user", labels=USER_ACTS, per_device_train_batch_size=32, **quick)
    return {"bert": bert, "udat": train(model="udat"), "context": tiny_model}


def logits(model):
    ids = torch.randint(2, 50, (2, 4, 6), generator=torch.Generator().manual_seed(0))
    return model.eval()(
        input_ids=ids, attention_mask=torch.ones_like(ids), speaker_ids=ids[..., 0] % 2
    ).logits


@pytest.mark.parametrize(("family", "head"), HEADS)
def test_a_head_keeps_exactly_the_thesis_weights_and_reloads(pretrained, tmp_path, family, head):
    base = CLASSES[family].from_pretrained(pretrained[family])
    model = base.with_head(head, ["request", "affirm"] if head == "filter" else ["x", "y", "z"])
    before = base.state_dict()
    new = {
        name.split(".")[0]
        for name, weight in model.state_dict().items()
        if name not in before or not weight.equal(before[name])
    }
    assert new == NEW_WEIGHTS[head] | ({"past_adapter"} if (family, head) == ("udat", "add") else set())
    model.save_pretrained(tmp_path)
    assert torch.equal(logits(CLASSES[family].from_pretrained(tmp_path)), logits(model))


@pytest.mark.parametrize("family", ["bert", "context"])
def test_filter_shows_the_pretrained_outputs_and_add_builds_on_them(pretrained, family):
    base = CLASSES[family].from_pretrained(pretrained[family])
    columns = [base.config.labels.index(act) for act in ("request", "affirm")]
    assert torch.equal(logits(base.with_head("filter", ["request", "affirm"])), logits(base)[..., columns])
    added = base.with_head("add", ["x", "y"])
    assert torch.allclose(logits(added), added.adapter(logits(base)))


def test_filter_refuses_labels_outside_the_schema(pretrained, make_recipe):
    with pytest.raises(ValueError, match="'refund' is not one"):
        TodaBert.from_pretrained(pretrained["bert"]).with_head("filter", ["inform", "refund"])
    recipe = make_recipe(base_model=str(pretrained["bert"]), head="filter", config="m2m-original")
    assert "head: filter keeps only" in toda("train", recipe).error
    assert "not a bare encoder" in toda("train", make_recipe(head="add")).error


def test_toda_bert_is_bert_with_its_own_pooler(encoder):
    from transformers import AutoModel

    model = TodaBert.from_encoder(str(encoder), num_labels=3).eval()
    ids = torch.randint(5, 50, (3, 7))
    mask = (torch.arange(7) < torch.tensor([[7], [2], [4]])).long()
    pooled = AutoModel.from_pretrained(encoder)(input_ids=ids, attention_mask=mask).pooler_output
    assert torch.allclose(
        model(input_ids=ids, attention_mask=mask).logits, model.classifier(pooled), atol=1e-5
    )


def test_toda_bert_tags_user_turns_from_their_own_text(pretrained):
    tagger = Tagger(pretrained["bert"])
    answer = {"speaker": "user", "text": "yes"}
    question, tagged = tagger.tag([{"speaker": "system", "text": "Need more?"}, answer])
    assert tagger.labels == USER_ACTS
    assert question["acts"] is None
    assert tagged == tagger.tag([answer])[0]
    assert tagged["acts"] == ["affirm"]


@pytest.mark.parametrize("family", ["bert", "context"])
def test_stable_add_starts_right_whatever_the_seed_and_add_does_not(pretrained, train, dataset, family):
    def untrained(head, seed):
        keys = {"config": "sgd-original", "max_steps": 1, "learning_rate": 1e-9, "head_learning_rate": 1e-9}
        return train(base_model=str(pretrained[family]), head=head, seed=seed, single_label=False, **keys)

    def micro_f1(folder):
        flags = ["--data", dataset, "--config", "sgd-original", "--json"]
        return toda("evaluate", "--model", folder, *flags).json["results"][0]["micro_f1"]

    stable = [untrained("stable-add", seed) for seed in (0, 1)]
    first, second = (load_file(folder / "model.safetensors")["adapter.weight"] for folder in stable)
    assert torch.allclose(first, second, atol=1e-2)
    assert micro_f1(stable[0]) > 0.8 > 0.5 > micro_f1(untrained("add", 0))


@pytest.mark.parametrize("family", CLASSES)
def test_peers_get_one_label_each_and_an_accuracy(train, dataset, family):
    quick = {"max_steps": 40, "learning_rate": 5e-3, "head_learning_rate": 5e-3, "freeze_embeddings": False}
    folder = train(model=family, config="maptask-original", **quick)
    (turn,) = Tagger(folder).tag([{"speaker": "B", "text": "okay"}])
    assert len(turn["acts"]) == 1
    assert sum(turn["scores"].values()) == pytest.approx(1, abs=1e-3)
    flags = ["--data", dataset, "--config", "maptask-original", "--json"]
    (result,) = toda("evaluate", "--model", folder, *flags).json["results"]
    assert (result["speaker"], result["turns"], result["accuracy"]) == ("all", 3, 1)
