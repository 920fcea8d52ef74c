"""The ready taggers `fast` and `multilingual`, on invented chats. Their labels are model-labelled."""

import json
import os
import zlib

import pytest

from conftest import ROOT, python, toda
from toda_hf import Tagger
from toda_hf.metrics.counts import score_labels
from toda_hf.ready_models import READY

LOG = ROOT / "examples" / "support_chats.csv"
LABELLED = ROOT / "examples" / "labelled_chats.csv"
TURNS = [
    ("user", "My parcel never arrived.", {"inform", "problem"}),
    ("system", "I am very sorry about that.", {"apology"}),
    ("system", "What is your order number?", {"request", "identity-check"}),
    ("user", "Thanks for your help, bye!", {"thank_you", "bye"}),
]
TRANSLATIONS = {
    "de": (
        "Mein Paket ist nie angekommen.",
        "Das tut mir sehr leid.",
        "Wie lautet Ihre Bestellnummer?",
        "Danke für Ihre Hilfe, tschüss!",
    ),
    "es": (
        "Mi paquete nunca llegó.",
        "Lo siento mucho.",
        "¿Cuál es su número de pedido?",
        "¡Gracias por su ayuda, adiós!",
    ),
    "ko": (
        "택배가 도착하지 않았어요.",
        "정말 죄송합니다.",
        "주문 번호가 어떻게 되시나요?",
        "도와주셔서 감사합니다, 안녕히 계세요!",
    ),
}


@pytest.mark.parametrize(("name", "megabytes"), [("fast", 10), ("multilingual", 15)])
def test_it_keeps_to_its_share_of_the_wheel(name, megabytes):
    files = [file for file in (READY / name).iterdir() if file.is_file()]
    assert sum(len(zlib.compress(file.read_bytes(), 1)) for file in files) < megabytes * 1e6
    assert (READY / name / "README.md").read_text() == (ROOT / "model_cards" / f"toda-{name}.md").read_text()


def test_fast_has_the_bundled_models_outputs_live_and_in_bulk():
    fast, bundled = Tagger("fast"), Tagger()
    assert (fast.labels, fast.signals, fast.outcomes) == (bundled.labels, bundled.signals, bundled.outcomes)
    session = fast.session()
    live = [session.add(speaker, text) for speaker, text, _ in TURNS]
    assert [{*turn["acts"], *turn["signals"]} for turn in live] == [expected for *_, expected in TURNS]
    whole = fast.tag([{"speaker": speaker, "text": text} for speaker, text, _ in TURNS])
    assert whole[-1]["scores"] == pytest.approx(live[-1]["scores"], abs=1e-3)
    assert session.outcome in fast.outcomes


def test_fast_tags_a_help_desks_chats_well():
    results = toda("evaluate", "--model", "fast", "--data", LABELLED, "--json").json["results"]
    assert min(result["micro_f1"] for result in results) > 0.75


def test_fast_needs_no_torch(tmp_path):
    script = f"""
        import json, sys, toda_hf.cli
        for command, out in [("tag", "tags.csv"), ("review", "reviews.csv"), ("report", "report.html")]:
            toda_hf.cli.main([command, {str(LOG)!r}, "--model", "fast", "--device", "cpu", "-o", out])
        print(json.dumps(sorted({{"torch", "transformers", "huggingface_hub"}} & set(sys.modules))))
    """
    assert python(script, cwd=tmp_path) == []
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.slow
def test_fast_is_a_base_whose_licence_is_passed_on(tmp_path):
    run = toda(
        "train", "--data", LABELLED, "--out", tmp_path / "own", "--base_model", "fast", "--max_steps", 2
    )
    assert run.status == 0, run.err
    assert "license: cc-by-sa-4.0" in (tmp_path / "own" / "README.md").read_text()
    assert Tagger(tmp_path / "own").tag([{"speaker": "user", "text": "thanks, bye"}])[0]["acts"]


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("TODA_HF_HOME"), reason="it downloads an encoder to TODA_HF_HOME")
def test_multilingual_tags_a_chat_well_in_each_language():
    rows = [
        {"dialogue_id": language, "speaker": speaker, "text": text}
        for language, texts in TRANSLATIONS.items()
        for (speaker, *_), text in zip(TURNS, texts, strict=True)
    ]
    online = os.environ | {"HF_HOME": os.environ["TODA_HF_HOME"], "HF_HUB_OFFLINE": "0"}
    script = """
        import json, sys, warnings
        from toda_hf import Tagger
        warnings.simplefilter("error", UserWarning)
        print(json.dumps(Tagger("multilingual").tag(json.loads(sys.argv[1]))))
    """
    found = [{*turn["acts"], *turn["signals"]} for turn in python(script, json.dumps(rows), env=online)]
    true = [expected for *_, expected in TURNS]
    for start in range(0, len(found), len(true)):
        assert score_labels(found[start : start + len(true)], true)["micro_f1"] > 0.85


def test_multilingual_says_what_it_needs_when_offline():
    assert "paraphrase-multilingual-MiniLM-L12-v2" in toda("tag", LOG, "--model", "multilingual").error
