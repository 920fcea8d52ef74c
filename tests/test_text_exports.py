"""WhatsApp's chats, captions, Zoom's text files, and the formats of other packages."""

import gzip
import io
import tracemalloc
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import conversations, said
from toda_hf.logs.named.registry import formats
from toda_hf.logs.reading import read_log

TALK = [("user", "Is my bike ready?"), ("system", "Nearly. Come at five."), ("user", "Will do.")]
NAMED = [("Ida Moss" if speaker == "user" else "Spoke Shop", text) for speaker, text in TALK]
IDA = ("--user", "Ida Moss")
LRM = "\u200e"


def chat(stamp):
    return "".join(f"{stamp}{name}: {text}\n" for name, text in NAMED)


@pytest.mark.parametrize(
    "stamp",
    [
        "23/05/2025, 21:07 - ",
        "5/23/25, 9:07\u202fPM - ",
        "23/5/2025, 9:07\u00a0p.\u00a0m. - ",
        "2025-05-23, 9:07 p.m. - ",
        "23.05.25, 9:07 abends - ",
        "23/05/2025 à 21:07 - ",
        "23.5.2025 klo 21.07 - ",
        "23/05/25 21.07 - ",
        "23-05-2025 21:07 - ",
        "2025-05-23 21 h 07 - ",
        "23/05/2025 9:07 da noite - ",
        "23. 5. 2025. 21:07 - ",
        "2025/5/23 晚上9:07 - ",
        "2025. 5. 23. 오후 9:07 - ",
        "23.05.2025 ÖS 9:07 - ",
        "23/5/2568 21:07 - ",
        "\u200f٢٣\u200f/٥\u200f/٢٠٢٥، ٩:٠٧ م - ",  # noqa: RUF001
        "21:07, 23/05/2025 - ",
        "[23.05.25, 21:07:00] ",
        "[5/23/25, 9:07:00\u202fPM] ",
        "[2025/5/23 下午9:07:00] ",
        "[21:07, 23/05/2025] ",
        "[9:07 pm, 23/05/2025] ",
        "23/05/2025 21:07:00: ",
    ],
)
def test_whatsapp_is_read_in_any_locale(read, stamp):
    run = read(chat(stamp), *IDA, name="chat.txt")
    assert said(run) == TALK
    assert {row["time"] for row in run.rows} == {"2025-05-23T21:07:00"}
    assert "read as a WhatsApp chat" in run.err


ANDROID, IPHONE = "23/05/2025, 21:07 - ", "[23/05/2025, 21:07:00] "


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"{ANDROID}Messages and calls are private. Learn more: https://x.test", None),
        (f'{ANDROID}Ida Moss changed the subject to "Bike: red"', None),
        (f"{ANDROID}Ida Moss: <Media omitted>", None),
        (f"{ANDROID}Ida Moss: <Multimedia omitido>\nla rueda", "la rueda"),
        (f"{ANDROID}Ida Moss: {LRM}IMG-20250523-WA0001.jpg (Datei angehängt)\nDas Rad", "Das Rad"),
        (f"{ANDROID}Ida Moss: Bill 7.pdf (file attached)\nBill 7.pdf", None),
        (f"{ANDROID}Ida Moss: This message was deleted", None),
        (f"{ANDROID}Ida Moss: null", None),
        (f"{ANDROID}Ida Moss:", None),
        (f"{ANDROID}Ida Moss: location: https://maps.google.com/?q=1.5,2.5", None),
        (f"{ANDROID}Ida Moss: At six <This message was edited>", "At six"),
        (f"{ANDROID}Ida Moss: <3", "<3"),
        (f"{ANDROID}Ida Moss: see bill.pdf (last page)", "see bill.pdf (last page)"),
        (f"{ANDROID}Ida Moss: Note: a\n\nAgent: b\n---\n23/05/2025 10:30 suits", ...),
        (f"{ANDROID}Ida Moss: You said\n[21:00, 22/05/2025] Al: soon\n24.05.2025 10:30 - pick-up", ...),
        (f"{IPHONE}Bikes: {LRM}Nachrichten sind verschlüsselt.", None),
        (f"{LRM}{IPHONE}Ida Moss: {LRM}<attached: 00000003-PHOTO.jpg>", None),
        (f"{LRM}{IPHONE}Ida Moss: This wheel {LRM}Bild weggelassen", "This wheel"),
        (f"{LRM}{IPHONE}Ida Moss: Bill.pdf • {LRM}2 pages {LRM}document omitted", None),
        (f"{IPHONE}Ida Moss: At six {LRM}<This message was edited>", "At six"),
        (f"{IPHONE}~\u202fIda\u00a0Moss: Hello", "Hello"),
    ],
)
def test_what_whatsapp_wrote_is_not_speech(read, line, words):
    words = line.partition("Moss: ")[2] if words is ... else words
    run = read(f"{line}\n{chat(IPHONE if IPHONE in line else ANDROID)}", *IDA, name="chat.txt")
    assert said(run) == [("user", words)] * bool(words) + TALK


def test_a_phone_number_is_matched_as_it_is_typed(read):
    content = (
        chat(IPHONE).replace("Ida Moss", "\u202a+1\u00a0555\u20110100\u202c").replace("Spoke Shop", "🚲")
    )
    assert said(read(content, "--user", "+1 555-0100", name="chat.txt")) == TALK
    assert "role of '+1 555-0100', '🚲'" in read(None, name="chat.txt").error


def test_a_zipped_chat_is_named_after_its_archive_and_its_attachments_are_no_logs(read):
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("_chat.txt", chat(IPHONE))
        archive.writestr("00000004-prices.csv", "part,price\nbell,4")
    run = read(packed.getvalue(), *IDA, name="Ida.zip")
    assert said(run) == TALK
    assert run.rows[0]["dialogue_id"] == "Ida"
    assert said(read(gzip.compress(chat(ANDROID).encode()), *IDA, name="chat.txt.gz")) == TALK


def test_a_typed_transcript_with_such_times_keeps_its_conversations_and_notices(read):
    stamp = "[2025-05-23 21:07:00] "
    assert conversations(read(f"{chat(stamp)}---\n{chat(stamp)}", *IDA, name="a.txt")) == [TALK, TALK]
    content = f"{stamp}System: joined\n{stamp}Agent: Hello\n{stamp}Customer: Hi"
    assert said(read(content, name="a.txt")) == [("system", "Hello"), ("user", "Hi")]


@given(
    st.lists(st.tuples(st.booleans(), st.text("ab :-\né", max_size=12).map("x{}x".format)), min_size=1),
    st.sampled_from([ANDROID, IPHONE]),
)
def test_any_messages_survive_whatsapp(read, messages, stamp):
    messages = [(True, "hi"), *messages]
    lines = [f"{stamp}{'Ida Moss' if is_user else 'Al'}: {text}" for is_user, text in messages]
    run = read("\n".join([f"{stamp}Al: {LRM}Encrypted.", *lines]), *IDA, name="chat.txt")
    assert said(run) == [("user" if is_user else "system", text) for is_user, text in messages]


def test_tag_gives_back_every_message_of_a_chat(tag):
    rows = tag(f"{ANDROID}Ida Moss: <Media omitted>\n{chat(ANDROID)}", *IDA, "--nested", name="chat.txt").rows
    assert list(rows[0])[:4] == ["dialogue_id", "time", "speaker", "text"]
    assert [(row["text"], row["acts"] is None) for row in rows[:2]] == [
        ("<Media omitted>", True),
        (TALK[0][1], False),
    ]


def cues(*texts, times="00:00:0{0}.000 --> 00:00:0{0}.900", head="WEBVTT\n\n", gap="\n\n"):
    return head + gap.join(f"{times.format(at)}\n{text}" for at, text in enumerate(texts, start=1))


LABELLED = [f"{name}: {text}" for name, text in NAMED]
SRT = {"times": "{0}\n00:00:0{0},000 --> 00:00:0{0},900", "head": ""}
CALLS = {
    "zoom.vtt": cues(*LABELLED, times="{0}\n00:00:0{0}.000 --> 00:00:0{0}.900"),
    "teams.vtt": cues(*(f"<v {name}>{text}</v>" for name, text in NAMED), times="0:0:{0}.0 --> 0:0:{0}.9"),
    "styled.vtt": cues(
        "<v.loud Ida Moss>Is my <i>bike</i>\n<00:01.500>ready?",
        "<v Spoke Shop>Nearly.",
        "[door bangs]",
        "<v Spoke Shop>Come at five.</v>\n<v Ida Moss>Will do.</v>",
        times="00:0{0}.000 --> 00:0{0}.900 align:start",
        head="WEBVTT - A call\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE Ida Moss: no\n\n",
    ),
    "plain.srt": cues(*LABELLED, **SRT).replace("\n", "\r\n"),
    "old-mac.srt": cues(*LABELLED, **SRT).replace("\n", "\r"),
    "pasted.srt": cues(*(f"\x1b[32m{own}\x1b[0m".replace("Ida ", "Ida\u00a0") for own in LABELLED), **SRT),
    "tight.srt": cues(*LABELLED, "", **SRT, gap="\n"),
    "split.srt": cues(
        "{\\an8}<b>Ida Moss:</b> Is my",
        "bike ready?",
        "- Spoke Shop: Nearly.\nCome at five.\n- Ida Moss: Will do.",
        **SRT,
    ),
    "whisper.txt": cues(*(f"[{name}]: {text}" for name, text in NAMED), **SRT),
    "meet.srt": cues(*(f"({name})\n{text}" for name, text in NAMED), **SRT),
    "seconds.txt": cues(*LABELLED, times="00:00:0{0} --> 00:00:0{0}", head=""),
    "player.txt": "Ida Moss\n00:00:01\nIs my bike ready?\nuser avatar\nSpoke Shop\n00:00:02\nNearly.\n"
    "Come at five.\nuser avatar\nIda Moss\n00:00:03\nWill do.",
    "saved.txt": "".join(f"[{name}] 00:00:01\n{text}\n\n" for name, text in NAMED),
    "headed.txt": "Call about a bike\n\n" + "".join(f"{name}  0:01\n{text}\n\n" for name, text in NAMED),
    "chat.txt": "00:00:01 From Ida Moss to Everyone:\n\tIs my bike ready?\n"
    '00:00:02 From Spoke Shop To Ida Moss(direct message):\n\tReplying to "Is my bike..."\n\t\n'
    '\tNearly. Come at five.\n00:00:03 From Ida Moss to Everyone:\n\tReacted to "Nearly. Com..." with 👍\n'
    "00:00:04\t From  Ida Moss : Will do.",
    "cloud.txt": "".join(f"00:00:01\t{name}:\t{text}\n" for name, text in NAMED),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_call_gives_its_turns(read, name):
    run = read(CALLS[name], *IDA, name=name)
    assert said(run) == TALK
    assert run.rows[0]["time"] == "00:00:01"


def test_numbered_speakers_and_a_colon_within_a_cue(read):
    content = cues("[speaker 0]\nHere it is,\nOrder: 12", "[speaker 1]\nThanks &amp; bye", **SRT)
    assert said(read(content, "--user", "speaker 0", name="a.srt")) == [
        ("user", "Here it is, Order: 12"),
        ("system", "Thanks & bye"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (cues("Is it ready?", "Here is the thing: no."), "line 3: the captions do not say who speaks"),
        (cues(*LABELLED).replace("00:00:02.000", "00:99:02.000"), "line 6: a cue cannot be read"),
        (cues(*LABELLED), "cannot tell the role of 'Ida Moss', 'Spoke Shop'"),
        ("WEBVTT\n", "has no messages"),
    ],
)
def test_captions_are_refused_with_the_cause(read, content, message):
    assert message in read(content, name="a.vtt").error


@pytest.mark.parametrize("line", [f"{ANDROID}Ida Moss: {'hello ' * 20}\n", f"Agent: {'hello ' * 20}\n"])
def test_text_is_read_in_flat_memory(tmp_path, line):
    peaks = []
    for size in (200, 200, 2000):  # the first pays for the imports
        (tmp_path / "a.txt").write_text(line * size)
        tracemalloc.start()
        assert sum(1 for _ in read_log(tmp_path / "a.txt")) == size
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


PLUGIN = """
from toda_hf.logs.vendors import SYSTEM, USER, Format, Message

def read(export):
    for record in export.records:
        yield Message("1", record.place, record.value["q7"], USER if record.value["in"] else SYSTEM)

ACME = Format("acme", "an Acme export", read, has_record=lambda record: "q7" in record)
"""


@pytest.mark.parametrize("target", ["acme_desk:ACME", "acme_desk:read"])
def test_another_package_adds_a_format(read, tmp_path, monkeypatch, request, target):
    (info := tmp_path / "acme_desk-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: acme-desk\nVersion: 1")
    (info / "entry_points.txt").write_text(f"[toda_hf.formats]\nacme = {target}")
    (tmp_path / "acme_desk.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    formats.cache_clear()
    request.addfinalizer(formats.cache_clear)
    run = read([{"q7": text, "in": speaker == "user"} for speaker, text in TALK], name="a.json")
    if target.endswith("ACME"):
        assert said(run) == TALK
        assert "read as an Acme export" in run.err
    else:
        assert "Cannot load the format acme_desk:read" in run.error
