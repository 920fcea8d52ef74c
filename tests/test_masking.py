"""What counts as personal data, and what takes its place."""

import json
import re
import sys
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from invented_languages import NEEDS
from toda_hf import TodaError
from toda_hf.data.masking.english import English
from toda_hf.data.masking.masker import Masker

pytest.importorskip("en_core_web_sm", reason="spaCy's English model is not installed")


def masked_turns(*texts):
    masker = Masker()
    for previous, text in zip(["", *texts], texts, strict=False):
        masker.learn_turn(text, previous)
    masker.finish()
    return [masker.mask(text) for text in texts]


def masked_record(record):
    masker = Masker()
    masker.learn(record, "")
    masker.finish()
    return masker.mask(record, "")


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Write to t.quill+shop@example.co.uk.", "Write to [EMAIL_1]."),
        ("tquill at example dot com", "[EMAIL_1]"),
        ("Call +44 (0)20 7946 0018 or 555-0142.", "Call [PHONE_1] or [PHONE_2]."),
        ("Call (917)555-0142x4501", "Call [PHONE_1]"),
        ("8841207,2,paid", "[ID_1],2,paid"),
        ("Call 020\u00a07946\u20110018", "Call [PHONE_1]"),
        ("Card 4111 1111 1111 1112, mistyped", "Card [CARD_1], mistyped"),
        ("The card ending in 2024", "The card ending in [ID_1]"),
        ("Pay into GB29 NWBK 6016 1331 9268 19 today", "Pay into [ID_1] today"),
        ("See https://example.com/u/7?token=abc, or example.org", "See [URL_1], or [URL_2]"),
        ("From 192.0.2.17 and 2001:db8::8a2e:370:7334", "From [IP_1] and [IP_2]"),
        (
            "Order #W2378156, booking QXJZPT and claim 88-4471-B",
            "Order #[ID_1], booking [ID_2] and claim [ID_3]",
        ),
        ("I live at 12 Larch Hill Road, LS1 4AB", "I live at [ADDRESS_1], [ADDRESS_2]"),
        ("Ask @quill_84", "Ask [NAME_1]"),
        ("Hi, this is Sarah O'Brien.", "Hi, this is [NAME_1] [NAME_2]."),
        ("my name is vorlath", "my name is [NAME_1]"),
        ("Thanks, Mark. Please mark it as paid.", "Thanks, [NAME_1]. Please mark it as paid."),
        ("<p>Call <b>020 7946</b>&nbsp;0018</p>", "Call [PHONE_1]"),
        ('<a href="mailto:tq@example.com">Write</a>', '<a href="mailto:[EMAIL_1]">Write</a>'),
    ],
)
def test_personal_data_gives_way_to_a_placeholder(said, shown):
    assert masked_turns(said) == [shown]


@pytest.mark.parametrize(
    "said",
    [
        "Will you send the bill on Sunday, 4 May 2025 at 10:30 pm?",
        "I paid $1,249.99 on 2025-03-04 for the 256GB model, and got error 404.",
        "It takes 3-5 days. I hope the Premium plan may help.",
        "<p>It\u2019s fine &amp; done</p>",
    ],
)
def test_dates_amounts_and_ordinary_words_stay(said):
    assert masked_turns(said) == [said]


def test_a_name_is_masked_before_the_turn_that_gives_it_away():
    turns = masked_turns("it is for vorlath", "May I have your name?", "vorlath", "VORLATH's parcel is here")
    assert turns == ["it is for [NAME_1]", "May I have your name?", "[NAME_1]", "[NAME_1]'s parcel is here"]


def test_spellings_of_one_value_share_a_placeholder():
    turns = masked_turns("020 7946 0018, TQ@example.com", "(020) 7946-0018, tq@example.com, 020 7946 0019")
    assert turns == ["[PHONE_1], [EMAIL_1]", "[PHONE_1], [EMAIL_1], [PHONE_2]"]


def test_a_placeholder_in_the_log_is_not_mistaken_for_a_new_one():
    assert masked_turns("tq@example.com is not [EMAIL_1]") == ["[EMAIL_1] is not [EMAIL_2]"]


def test_a_key_gives_away_what_has_no_shape():
    record = {
        "author": {"name": "River Stone", "role": "agent"},
        "firstName": "Will",
        "user_id": "quillfeather",
        "pin": 42,
        "dob": date(1984, 2, 9),
        "file": "stone_notes",
        "text": "Ask Will about the Stone file, or quillfeather. Will it take long? The stone is fine.",
    }
    assert masked_record(record) == {
        "author": {"name": "[NAME_1] [NAME_2]", "role": "agent"},
        "firstName": "[NAME_3]",
        "user_id": "[ID_1]",
        "pin": "[ID_2]",
        "dob": "[ID_3]",
        "file": "[NAME_2]_notes",
        "text": "Ask [NAME_3] about the [NAME_2] file, or [ID_1]. Will it take long? The stone is fine.",
    }


def test_a_known_name_is_masked_under_every_key():
    keys = ("speaker", "from", "name", "team", "subject", "anything")
    assert set(masked_record(dict.fromkeys(keys, "Thimble")).values()) == {"[NAME_1]"}


def test_another_language_keeps_its_words_and_gets_a_warning():
    named = ["Hallo, ich bin Jürgen Vorlath und warte schon lange.", "Danke, Herr Quenby, ich schaue nach."]
    with pytest.warns(UserWarning, match="made for English. In other languages, it misses more names"):
        *needs, first, second = masked_turns(*NEEDS["de"], *named)
    assert needs == NEEDS["de"]
    assert first == "Hallo, ich bin [NAME_1] [NAME_2] und warte schon lange."
    assert second == "Danke, Herr [NAME_3], ich schaue nach."


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("我的电话是010-65132266请联系我", "我的电话是[PHONE_1]请联系我"),
        ("请看https://example.com/o/1谢谢", "请看[URL_1]谢谢"),
        ("请看 https://example.com/王小明", "请看 [URL_1]"),
        ("メールはtaro@example.jpまで", "メールは[EMAIL_1]まで"),
        ("電話は０９０ー１２３４－５６７８です", "電話は[PHONE_1]です"),  # noqa: RUF001
        ("주문번호 8841207이 안 왔어요", "주문번호 [ID_1]이 안 왔어요"),
        ("เบอร์โทร0812345678ค่ะ", "เบอร์โทร[PHONE_1]ค่ะ"),
    ],
)
def test_shapes_are_masked_without_the_words_that_touch_them(text, masked):
    with pytest.warns(UserWarning, match="only the names that the log's columns give"):
        assert masked_turns(text) == [masked]


@pytest.mark.parametrize(
    ("name", "text"), [("王小明", "我叫{}请问"), ("김민수", "저는 {}입니다"), ("สมศักดิ์", "ผมชื่อ{}ครับ")]
)
def test_a_name_from_a_column_is_masked_between_words_without_spaces(name, text):
    record = masked_record({"text": text.format(name), "customer_name": name})
    assert record == {"text": text.format("[NAME_1]"), "customer_name": "[NAME_1]"}


def test_fields_that_people_group_and_count_by_stay_as_they_are():
    record = {
        "model": "gpt-4o-2024-08-06",
        "created_at": 1741078800,
        "rating": 4,
        "cost": 0.00123,
        "vip": True,
    }
    record |= {"speaker": "spk_0", "type": "trace", "arguments": '{"hours":3}', "phone": "N/A", "note": None}
    record["seen"] = datetime(2025, 3, 4, 9, 0, 0, 123456, UTC)
    assert masked_record(record) == record


def test_a_category_hides_what_is_personal_in_it():
    assert masked_record({"tags": ["refund", "order-4471203", "Sarah"]}) == {
        "tags": ["refund", "[ID_1]", "[NAME_1]"]
    }


def test_json_in_a_string_stays_json_with_its_keys_masked_too():
    result = json.dumps({"gift_card_7712345": {"last_four": 1881, "holder": "Zo\u00eb Vorlath"}})
    assert json.loads(masked_record({"result": result})["result"]) == {
        "[ID_1]": {"last_four": "[ID_2]", "holder": "[NAME_1] [NAME_2]"}
    }


def test_two_keys_with_one_placeholder_both_stay():
    assert list(masked_record({"tq@example.com": 1, "TQ@example.com": 2}).values()) == [1, 2]


def test_ids_that_differ_stay_apart():
    masker = Masker()
    ids = [masker.mask_id(own) for own in ("tq@example.com", "TQ@example.com", "tq@example.com", "c7")]
    assert ids == ["[EMAIL_1]", "[EMAIL_1] (2)", "[EMAIL_1]", "c7"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.text(max_size=30),
    st.from_regex(r"[a-z]{3,9}\.zq@example\.com|0[0-9]{3} 77[0-9]{4}|[A-Z]{2}77[0-9]{5}", fullmatch=True),
    st.text(max_size=30),
)
def test_no_text_around_a_value_keeps_it_from_being_masked(before, value, after):
    masked = Masker().mask(f"{before} ; {value} ; {after}")
    assert value not in masked
    assert re.search(r"\[[A-Z]+_\d+\]", masked)


@pytest.mark.parametrize("missing", ["spacy", "faker"])
def test_a_missing_package_is_named(missing, monkeypatch):
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(TodaError, match=r"toda-hf\[mask\]"):
        English()


def test_a_missing_model_is_named(monkeypatch):
    monkeypatch.setattr("toda_hf.data.masking.english.MODEL", "no_such_model")
    with pytest.raises(TodaError, match="spacy download no_such_model"):
        English()
