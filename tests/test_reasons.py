import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyword_tagger import KeywordTagger
from toda_hf import TodaError
from toda_hf.data.dialogue import Dialogue, Turn
from toda_hf.review import OTHER, Reviewer
from toda_hf.review.reasons.own_list import read_own_reasons

NEEDS = {
    "parcel": [
        "My parcel never came.",
        "The courier has not delivered my parcel.",
        "I need to know where my package is, the delivery is late.",
        "My parcel is late and the courier's tracking shows nothing.",
        "My delivery never came, is the parcel lost?",
    ],
    "password": [
        "I cannot log in, my password is wrong.",
        "I need to reset my password.",
        "My password is refused at the login.",
        "I forgot my password and cannot sign in.",
        "I want a new password for my login.",
    ],
    "kettle": [
        "My kettle is leaking water.",
        "The kettle is broken and does not boil.",
        "My kettle takes ages to heat the water.",
        "I want a new lid for my kettle.",
        "My kettle switches off before the water boils.",
    ],
}
TEXTS = [text for texts in NEEDS.values() for text in texts]
OWN = {"shipping": "a parcel is late or lost", "access": "cannot log in, or forgot a password"}


def chat(text):
    turns = [("user", "Hello there"), ("system", "Welcome to the shop."), ("user", text), ("user", "Thanks")]
    return Dialogue(text, tuple(Turn(*turn) for turn in turns))


def findings(texts, reasons=None):
    return Reviewer(KeywordTagger(), reasons=reasons).review_dialogues(map(chat, texts))


def reasons_of(texts, reasons=None):
    return {review.id: review.reason for review in findings(texts, reasons).reviews}


def test_reasons_are_found_and_named_without_labels():
    reviews, reasons = findings(TEXTS)
    assert len(reasons) == len(NEEDS)
    for word, texts in NEEDS.items():
        (reason,) = [reason for reason in reasons if word in reason.name]
        assert [review.need for review in reviews if review.reason == reason.name] == texts
        assert (reason.count, reason.example in texts) == (len(texts), True)


def test_the_order_of_a_log_does_not_change_its_reasons():
    assert reasons_of(random.Random(0).sample(TEXTS, len(TEXTS))) == reasons_of(TEXTS)


@pytest.mark.parametrize("count", [1, 2, 30])
def test_one_need_many_times_is_one_reason(count):
    (reason,) = findings([TEXTS[0]] * count).reasons
    assert (reason.count, "parcel" in reason.name) == (count, True)


def test_a_customer_who_names_nothing_has_the_reason_other():
    silent = [Dialogue("1", (Turn("system", "Your parcel is late."),)), Dialogue("2", (Turn("user", "41"),))]
    reviews, reasons = Reviewer(KeywordTagger()).review_dialogues([*silent, chat(TEXTS[0])])
    assert [review.reason == OTHER for review in reviews] == [True, True, False]
    assert (reasons[-1].name, reasons[-1].count) == (OTHER, 2)


def test_an_own_list_sorts_each_conversation_alone_and_leaves_the_rest_as_other():
    expected = [name for name in ("shipping", "access", OTHER) for _ in range(5)]
    assert list(reasons_of(TEXTS, OWN).values()) == expected
    assert [reasons_of([text], OWN)[text] for text in TEXTS] == expected


def test_a_bots_opening_menu_is_no_reason():
    menu = Turn("system", "I need to know: is it a late parcel, a lost parcel, or a parcel's delivery?")
    chats = [Dialogue(text, (menu, Turn("user", text))) for text in NEEDS["kettle"]]
    assert [own.name for own in Reviewer(KeywordTagger(), reasons=OWN).review_dialogues(chats).reasons] == [
        OTHER
    ]


@given(st.lists(st.text(max_size=30) | st.sampled_from(TEXTS), max_size=20))
def test_every_conversation_is_counted_under_one_reason(texts):
    reviews, reasons = findings(texts)
    assert len({reason.name for reason in reasons}) == len(reasons)
    assert sorted(review.reason for review in reviews) == sorted(
        reason.name for reason in reasons for _ in range(reason.count)
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "shipping: {shipping}\naccess: {access}\nOther: the rest"),
        ("a.yml", "reasons:\n- name: shipping\n  description: {shipping}\n- access: {access}"),
        ("a.txt", "\ufeff# ours\r\n- shipping: {shipping}\r\n\r\n2. access: {access}\r\n"),
        ("a.csv", 'id,Reason,Description\n1,shipping,{shipping}\n2,access,"{access}"'),
        ("a.csv", "shipping;{shipping}\naccess;{access}"),
        ("a.json", json.dumps(OWN).replace("{", "{{").replace("}", "}}")),
    ],
)
def test_a_list_of_reasons_is_read_as_people_save_it(name, text, tmp_path):
    (tmp_path / name).write_text(text.format(**OWN), encoding="utf-8")
    assert read_own_reasons(tmp_path / name) == OWN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yaml", b"refund: a\nRefund: b", "listed twice"),
        ("a.yaml", b"refund:\n  late: a", "cannot be nested"),
        ("a.json", b"{", "cannot be read"),
        ("a.txt", b"other", "names no reason"),
        ("a.txt", b"caf\xe9", "not UTF-8"),
        ("a.xlsx", b"refund", "not an Excel workbook"),
    ],
)
def test_a_faulty_list_of_reasons_is_refused_by_name(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TodaError, match=f"{name}.*{message}"):
        Reviewer(KeywordTagger(), reasons=tmp_path / name)
