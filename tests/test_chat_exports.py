"""Messengers, chat assistants and speech recognisers give their turns as people saw or heard them."""

import io
import json
from zipfile import ZipFile

import pytest

from exported import ASK, DONE, HOW, TALK, THREE, at, lines, talks, tools, unix

NAMES = {"user": "Ida", "system": "Paddles"}
SAID = [(n, NAMES[side], text) for n, (side, text) in enumerate(TALK)]
SLACK = [
    {
        "type": "message",
        "user": f"U{name}",
        "text": text,
        "ts": f"{unix(n)}.000100",
        "thread_ts": f"{unix(0)}.000100",
    }
    for n, name, text in SAID
]
TELEGRAM = [
    {"id": n, "type": "message", "date": at(n)[:-1], "from": name, "from_id": f"user{len(name)}"}
    | {"text": [text[:3], {"type": "bold", "text": text[3:]}]}
    for n, name, text in SAID
]
META = [{"sender_name": name, "timestamp_ms": unix(n) * 1000, "content": text} for n, name, text in SAID][
    ::-1
]
WORDS = [
    (word, int(side == "system"), 10 * n + step / 2)
    for n, (side, text) in enumerate(TALK)
    for step, word in enumerate(text.split())
]


def zipped(files):
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for name, value in files.items():
            archive.writestr(name, json.dumps(value))
    return content.getvalue()


def transcribed(label):
    items = []
    for word, speaker, start in WORDS:
        times = {"start_time": str(start), "end_time": str(start + 0.4)}
        items.append({"type": "pronunciation", "alternatives": [{"content": word.rstrip(",.?")}]} | times)
        items[-1] |= label(speaker)
        items += [{"type": "punctuation", "alternatives": [{"content": word[-1]}]}] * (word[-1] in ",.?")
    return {"jobName": "j", "results": {"transcripts": [{"transcript": ASK}], "items": items}}


def heard(*channels, diarized=False):
    def words(speakers):
        return [
            {"punctuated_word": word, "start": start, "end": start + 0.4}
            | ({"speaker": who} if diarized else {})
            for word, who, start in WORDS
            if who in speakers
        ]

    return {"results": {"channels": [{"alternatives": [{"words": words(own)}]} for own in channels]}}


WITH_NAMES = {
    "slack.json": ("UIda", {"ok": True, "messages": SLACK[::-1]}),
    "slack.zip": (
        "Ida Holm",
        zipped(
            {
                "users.json": [{"id": "UIda", "real_name": "Ida Holm"}],
                "channels.json": [{"name": "hire"}],
                "hire/2025-05-06.json": [
                    SLACK[0] | {"subtype": "channel_join", "ts": "1746525000.1"},
                    *SLACK[:2],
                ],
                "hire/2025-05-07.json": SLACK[2:],
            }
        ),
    ),
    "telegram.json": ("Ida", {"name": "Paddles", "type": "personal_chat", "id": 7, "messages": TELEGRAM}),
    "messenger.zip": (
        "Ida",
        zipped(
            {
                f"messages/inbox/paddles_1/message_{n}.json": {"participants": [], "messages": half}
                for n, half in ((1, META[:2]), (2, META[2:]))
            }
        ),
    ),
    "transcribe.json": ("spk_0", transcribed(lambda speaker: {"speaker_label": f"spk_{speaker}"})),
    "transcribe-channels.json": ("ch_0", transcribed(lambda speaker: {"channel_label": f"ch_{speaker}"})),
    "deepgram.json": ("0", heard((0, 1), diarized=True)),
    "deepgram-channels.json": ("0", heard((0,), (1,))),
}


@pytest.mark.parametrize("name", WITH_NAMES)
def test_a_flag_says_who_the_user_is(read, name):
    user, content = WITH_NAMES[name]
    assert "--user" in read(content, name=name).error
    assert talks(read(content, "--user", user, name=name)) == [TALK]


@pytest.mark.parametrize(
    ("content", "setting"),
    [(heard((0, 1)), "diarize=true"), (transcribed(lambda _: {}), "ShowSpeakerLabels")],
)
def test_a_recording_without_speakers_is_refused(read, content, setting):
    assert setting in read(content, name="log.json").error


def test_slacks_markup_reads_as_it_is_shown(read):
    message = SLACK[0] | {"text": "<!here> see <https://example.org|the map> &amp; <#C1|hire>"}
    assert talks(read([message], "--user", "UIda", name="log.json")) == [
        [("user", "@here see the map & #hire")]
    ]


def test_metas_garbled_text_is_repaired(read):
    message = META[0] | {
        "sender_name": "Zoë".encode().decode("latin-1"),
        "content": "Sí 👍".encode().decode("latin-1"),
    }
    assert talks(read({"messages": [message]}, "--user", "Zoë", name="log.json")) == [[("user", "Sí 👍")]]


def test_a_bots_webhooks_say_who_speaks(read):
    ids = {"Ida": ("1", "2"), "Paddles": ("2", "1")}
    events = [
        {"sender": {"id": ids[name][0]}, "recipient": {"id": ids[name][1]}, "timestamp": unix(n)}
        | {"message": {"mid": f"m{n}", "text": text}}
        for n, name, text in SAID
    ]
    hooks = [{"object": "page", "entry": [{"id": "2", "messaging": [own]}]} for own in events]
    assert talks(read(lines(hooks), name="meta.jsonl")) == [TALK]
    updates = [
        {
            "message": {"message_id": n, "date": unix(0), "text": text, "chat": {"id": 1, "type": "private"}}
            | {"from": {"id": ids[name][0]}}
        }
        for n, name, text in SAID
    ]
    assert talks(read({"ok": True, "result": updates}, name="telegram.json")) == [TALK]


def test_chatgpt_keeps_the_branch_that_the_user_saw(read):
    def node(parent, role, text, **more):
        content = {"content_type": "text", "parts": [text]}
        return {"parent": parent, "message": {"author": {"role": role}, "content": content} | more}

    mapping = {
        "root": {"parent": None, "message": None},
        "a": node("root", "user", ASK),
        "b": node("a", "assistant", HOW + "\ue200cite\ue202turn0search1\ue201"),
        "regenerated": node("a", "assistant", "No."),
        "c": node("b", "user", THREE),
        "call": node("c", "assistant", "{}", recipient="calendar"),
        "result": node("call", "tool", "free"),
        "d": node("result", "assistant", DONE),
    }
    files = {"conversations.json": [{"id": "c", "mapping": mapping, "current_node": "d"}], "user.json": {}}
    run = read(zipped(files), name="export.zip")
    assert talks(run) == [TALK]
    assert tools(run) == [("calendar", "free", False)]
    assert "1 message(s) that were edited or regenerated away" in run.err
    mapping["a"]["parent"] = "d"
    assert "comes after itself" in read(zipped(files), name="export.zip").error


def test_claude_has_its_words_in_text_or_in_blocks(read):
    thinking = {"type": "thinking", "thinking": "Check the rack."}
    messages = [
        {"sender": "human", "text": ASK, "content": []},
        {"sender": "assistant", "text": "", "content": [thinking, {"type": "text", "text": HOW}]},
        {"sender": "human", "content": THREE},
        {"sender": "assistant", "text": DONE, "content": [{"type": "text", "text": DONE}]},
    ]
    assert talks(read([{"uuid": "c", "chat_messages": messages}], name="log.json")) == [TALK]
