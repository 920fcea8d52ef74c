"""Reasons, loops, rules and an own outcome's words, in other languages and in scripts without spaces."""

import json
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pytest
from huggingface_hub import constants

from conftest import toda
from invented_languages import NEEDS, write_log
from keyword_tagger import KeywordTagger
from toda_hf import TodaError, ready_models
from toda_hf.data.dialogue import Dialogue, Turn
from toda_hf.review import Reviewer
from toda_hf.review.reasons import multilingual
from toda_hf.runtime.onnx.saved import EncoderSettings
from toda_hf.runtime.onnx.sentences import SentenceEncoder
from toda_hf.tasks.outcomes.features import features_of

OWN = {"shipping": "a parcel is late or lost", "access": "cannot log in, or forgot a password"}


class MultilingualTagger(KeywordTagger):
    languages = ("multilingual",)


def findings(texts, reasons=None):
    chats = [Dialogue(text, (Turn("user", text),)) for text in texts]
    return Reviewer(MultilingualTagger(), reasons=reasons).review_dialogues(chats)


@pytest.fixture
def tiny_topics(encoder, tmp_path, monkeypatch):
    """Puts the tiny encoder in the Hub's cache, in the place of the public one."""
    repo = "models--" + multilingual.ENCODER.repo.replace("/", "--")
    (snapshots := tmp_path / repo / "snapshots").mkdir(parents=True)
    (snapshots / multilingual.ENCODER.revision).symlink_to(encoder)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    shape = EncoderSettings.model_validate_json((encoder / "config.json").read_bytes())
    monkeypatch.setattr(multilingual, "SHAPE", shape)
    multilingual.load_multilingual_topics.cache_clear()
    yield shape
    multilingual.load_multilingual_topics.cache_clear()


@pytest.fixture(scope="module")
def public_topics():
    """The real encoder, if the user's own cache has it."""
    with pytest.MonkeyPatch.context() as patch:
        cache = Path.home() / ".cache" / "huggingface" / "hub"
        patch.setattr(constants, "HF_HUB_CACHE", str(cache))
        try:
            multilingual.load_multilingual_topics()
        except TodaError:
            pytest.skip("the multilingual encoder has not been downloaded")
    yield
    multilingual.load_multilingual_topics.cache_clear()


def test_the_sentence_encoder_gives_what_transformers_gives(encoder, tiny_topics):
    from transformers import AutoModel, AutoTokenizer

    ours = SentenceEncoder(encoder / "model.safetensors", encoder / "tokenizer.json", tiny_topics)
    inputs = AutoTokenizer.from_pretrained(encoder)("thank you goodbye", return_tensors="pt")
    expected = AutoModel.from_pretrained(encoder)(**inputs).last_hidden_state[0].mean(0).detach().numpy()
    np.testing.assert_allclose(ours.vector(ours.tokens_of("thank you goodbye")), expected, atol=0.02)


@pytest.mark.parametrize("own", [None, OWN])
def test_a_multilingual_tagger_gets_its_topics_from_the_encoder(own, tiny_topics):
    reviews, reasons = findings([*NEEDS["zh"], *NEEDS["en"], "41", "\ud83d"], own)
    assert {len(review.topic) for review in reviews} == {tiny_topics.hidden_size}
    assert sum(reason.count for reason in reasons) == len(reviews)
    assert [review.reason for review in reviews[-2:]] == ["other", "other"]


def test_without_the_encoder_a_warning_says_that_reasons_are_for_english():
    multilingual.load_multilingual_topics.cache_clear()
    with pytest.warns(UserWarning, match="right for English only.*Run this once online"):
        assert [reason.count for reason in findings(NEEDS["en"], OWN).reasons] == [3, 3]


def test_reasons_need_no_download_beside_the_multilingual_taggers():
    parts = ready_models.READY / "multilingual" / "parts.json"
    if not parts.is_file():
        pytest.skip("the multilingual tagger is not stored")
    assert json.loads(parts.read_bytes())["base"] == multilingual.ENCODER.model_dump()
    assert json.loads(parts.with_name("config.json").read_bytes())["languages"] == ["multilingual"]


@pytest.mark.slow
class TestWithThePublicEncoder:
    @pytest.mark.parametrize("own", [None, OWN])
    def test_a_mixed_log_is_grouped_by_need_and_not_by_language(self, own, public_topics):
        reviews = findings([text for texts in NEEDS.values() for text in texts], own).reviews
        parcel, password = reviews[1].reason, reviews[3].reason
        expected = ([parcel] * 3 + [password] * 3) * len(NEEDS)
        assert parcel != password
        assert sum(review.reason != name for review, name in zip(reviews, expected, strict=True)) <= 3

    @pytest.mark.parametrize(
        ("code", "word"), [("de", "passwort"), ("ja", "パスワード"), ("th", "รหัสผ่าน"), ("zh", "密码")]
    )
    def test_a_reason_is_named_by_a_word(self, code, word, public_topics):
        assert word in findings(NEEDS[code]).reviews[3].reason.replace(",", "").split()

    def test_a_number_does_not_hide_the_words_beside_it(self, public_topics):
        assert findings(["我的包裹8841207还没有送到"], OWN).reviews[0].reason == "shipping"


@pytest.mark.parametrize(("thanks", "code"), [("谢谢。", "zh"), ("ขอบคุณค่ะ", "th"), ("감사합니다.", "ko")])
def test_a_repeated_sentence_is_a_loop_and_a_repeated_thanks_is_not(thanks, code):
    turns = tuple(Turn("system", text) for text in (thanks, thanks, NEEDS[code][4], NEEDS[code][4]))
    assert Reviewer(KeywordTagger()).review_dialogues([Dialogue("1", turns)]).reviews[0].loops == 1


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("「密码」", NEEDS["zh"][3]),
        ("รหัสผ่าน", NEEDS["th"][3]),
        ("비밀번호", normalize("NFD", NEEDS["ko"][3])),
        ("パスワード", "ﾊﾟｽﾜｰﾄﾞを忘れました"),
        ("„große Gebühr“", "GROSSE GEBÜHR"),
        ("iade", "İADE istiyorum"),
    ],
)
def test_a_rule_finds_its_words_however_they_are_encoded(words, text, tiny_model, tmp_path):
    (tmp_path / "rules.yaml").write_text(json.dumps([{"never": f"user says {words}"}]))
    for said, status in ((text, 1), (NEEDS["zh"][0], 0)):
        log = write_log(tmp_path / "log.jsonl", [said])
        assert toda("check", log, "--rules", tmp_path / "rules.yaml", "--model", tiny_model).status == status


@pytest.mark.parametrize("code", ["ja", "th", "zh"])
def test_an_own_outcome_sees_the_word_that_two_sentences_share(code):
    def words(text):
        dialogue = Dialogue("1", (Turn("user", text),))
        features = features_of(dialogue, KeywordTagger().annotate_dialogues([dialogue])[0])
        return {name for name in features if name.startswith("words")}

    assert words(NEEDS[code][3]) & words(NEEDS[code][5])
