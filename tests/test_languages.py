"""A model says once when a log is in a language that it does not read, and only then."""

import json
import shutil
import uuid
import warnings

import pytest
import yaml
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from conftest import python, toda
from invented_languages import NEEDS, rows_of, write_log
from toda_hf import ContextTagger, Tagger, review
from toda_hf.data.dialogue import Turn
from toda_hf.models.pieces import pieces_of
from toda_hf.serve import create_app

TERSE = (
    "ok|k thx|lol|nah bro|pls hlp|u there?|idk tbh|gr8 ty|yo wassup|brb|omg srsly|gimme refund asap|cya l8r"
)
DISHES = "spaghetti carbonara|latte macchiato|pad thai|San Jose|Juan Carlos Rodriguez|Priya Venkatesan|two"
ENGLISH = {
    "sentences": NEEDS["en"],
    "slang": [f"{first} {second}" for first in TERSE.split("|") for second in TERSE.split("|")],
    "names": [f"{first}, {second}" for first in DISHES.split("|") for second in ("yes", "pls", "thx")],
    "ids": [f"ORD-{number} {uuid.uuid5(uuid.NAMESPACE_OID, str(number))}" for number in range(50)],
    "code": [f"for (int {name} = 0; {name} < len; ++{name}) memcpy(dst, src, sz);" for name in "ijklmnop"],
}


def about_language(run):
    assert run.status == 0, run.err
    return [line for line in run.err.splitlines() if "mostly in" in line]


def warnings_of(tagger, texts):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tagger.tag(rows_of(texts))
    return [str(own.message) for own in caught]


def copy_of(model, folder, languages):
    config = shutil.copytree(model, folder / "copy") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"languages": languages}))
    return config.parent


@pytest.mark.parametrize("command", ["tag", "review", "report", "compare", "check"])
def test_each_command_names_the_multilingual_model_once(command, signalling, tmp_path):
    logs = [write_log(tmp_path / f"{name}.jsonl", NEEDS["de"]) for name in ("may", "june")]
    (tmp_path / "rules.yaml").write_text("- never: agent says Garantie")
    flags = {"report": ["-o", tmp_path / "page.html"], "check": ["--rules", tmp_path / "rules.yaml"]}
    (warning,) = about_language(toda(command, *logs, "--model", signalling, *flags.get(command, [])))
    assert "mostly in German, and this tagger is for English" in warning
    assert "--model multilingual" in warning


def test_a_tracker_says_that_it_is_for_english(trippy, tmp_path):
    log = write_log(tmp_path / "log.jsonl", NEEDS["ko"])
    (warning,) = about_language(toda("track", log, "--model", trippy))
    assert "this tracker is for English" in warning and "multilingual" not in warning


@pytest.mark.parametrize(
    ("code", "name"),
    [("de", "German"), ("ja", "Japanese"), ("ko", "Korean"), ("th", "Thai"), ("zh", "Chinese")],
)
def test_in_python_the_first_call_names_the_language_and_the_argument(code, name, tiny_model):
    tagger = Tagger(tiny_model)
    (warning,) = warnings_of(tagger, NEEDS[code])
    assert name in warning and 'model="multilingual"' in warning
    assert warnings_of(tagger, NEEDS[code]) == []


def test_a_review_of_a_file_in_python_names_the_argument(signalling, tmp_path):
    with pytest.warns(UserWarning, match='model="multilingual"'):
        review(write_log(tmp_path / "log.jsonl", NEEDS["de"]), model=signalling)


@pytest.mark.parametrize("kind", ENGLISH)
def test_english_of_any_kind_gets_no_warning(kind, tiny_model):
    assert warnings_of(Tagger(tiny_model), ENGLISH[kind]) == []


def test_languages_count_together_and_over_the_whole_log(tiny_model, tmp_path):
    def warned(*counts):
        texts = [f"{NEEDS[code][at % 6]} {at}" for code, count in counts for at in range(count)]
        return about_language(toda("tag", write_log(tmp_path / "log.jsonl", texts), "--model", tiny_model))

    assert not warned(("de", 310), ("en", 900))
    assert "German and Chinese" in warned(("en", 310), ("de", 400), ("zh", 300))[0]


def test_customers_count_even_if_the_agent_says_more_in_english(tiny_model):
    replies = [{"speaker": "system", "text": f"I see that you say this: {text}" * 2} for text in NEEDS["en"]]
    turns = replies + [{"speaker": "user", "text": text} for text in NEEDS["de"]]
    with pytest.warns(UserWarning, match="The user's turns are mostly in German"):
        Tagger(tiny_model).tag(turns)


def test_too_little_text_is_not_judged(tiny_model):
    script = """
        import json, sys, warnings
        from toda_hf import Tagger
        warnings.simplefilter("error", UserWarning)
        Tagger(sys.argv[1]).tag([{"speaker": "user", "text": "Mein Paket ist nicht angekommen."}])
        print(json.dumps("gcld3" in sys.modules))
    """
    assert python(script, tiny_model) is False


@pytest.mark.parametrize(("languages", "warns"), [(["multilingual"], 0), (["de"], 0), (["fr"], 1), ([], 1)])
def test_a_config_says_what_its_model_reads(languages, warns, tiny_model, tmp_path):
    model = copy_of(tiny_model, tmp_path, languages)
    assert len(warnings_of(Tagger(model), NEEDS["de"])) == warns
    assert len(warnings_of(Tagger(ContextTagger.from_pretrained(model)), NEEDS["de"])) == warns


def test_a_mistake_in_the_languages_is_refused(tiny_model, tmp_path):
    log = write_log(tmp_path / "log.jsonl", NEEDS["de"])
    assert "should be a list" in toda("tag", log, "--model", copy_of(tiny_model, tmp_path, "de")).error


def test_a_model_from_a_users_log_that_does_not_say_gets_no_warning(tiny_model, tmp_path):
    model = copy_of(tiny_model, tmp_path, [])
    (model / "recipe.yaml").write_text(yaml.safe_dump({"data": "chats.csv", "config": {}}))
    assert warnings_of(Tagger(model), NEEDS["de"]) == []


def test_training_notes_the_language_of_a_users_log(tiny_model, tmp_path):
    rows = [row | {"labels": f"need-{at // 3 % 2}"} for at, row in enumerate(rows_of(NEEDS["de"] * 4))]
    (log := tmp_path / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    run = toda(
        "train", "--data", log, "--out", tmp_path / "own", "--base_model", tiny_model, "--max_steps", 1
    )
    assert about_language(run) == []
    assert warnings_of(Tagger(tmp_path / "own"), NEEDS["de"]) == []
    assert "is for English and German" in warnings_of(Tagger(tmp_path / "own"), NEEDS["ko"])[0]


def test_a_model_on_a_multilingual_encoder_says_so(encoder, tmp_path):
    named = shutil.copytree(encoder, tmp_path / "multilingual-tiny")
    assert ContextTagger.from_encoder(named).config.languages == ["multilingual"]
    assert ContextTagger.from_encoder(encoder).config.languages == []


@pytest.mark.parametrize("code", ["ja", "ko", "th", "zh"])
def test_a_long_turn_is_cut_between_its_sentences_in_any_script(code):
    text = ("" if code in ("ja", "zh") else " ").join(NEEDS[code] * 3)
    pieces = [piece.text for piece in pieces_of(Turn("user", text), 150)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert max(map(len, pieces)) <= (150 if code == "th" else 65)
    if code != "th":  # which marks no sentence's end
        assert all(piece[-1] in ".?\u3002\uff1f" for piece in pieces)


@given(st.text("a .?\n包裹요\u3002\u300dก", max_size=80), st.integers(1, 20))
def test_cutting_loses_nothing_and_keeps_to_the_limit(text, limit):
    pieces = [piece.text for piece in pieces_of(Turn("user", text), limit)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(len(piece) <= limit or piece.isspace() for piece in pieces)


def test_a_server_warns_in_each_reply(signalling):
    client = TestClient(create_app(Tagger(signalling)))
    with client:
        for route in ("/tag", "/tag", "/review"):
            (warning,) = client.post(route, json={"turns": rows_of(NEEDS["de"])}).json()["warnings"]
            assert "--model multilingual" in warning
