"""Bots' logs, which often keep both sides in one record, give each side's turns by session."""

import json

import pandas as pd
import pytest

from exported import ASK, DONE, HOW, TALK, THREE, at, lines, talks, tools, unix

PAIRS = list(enumerate([(ASK, HOW), (THREE, DONE)]))
SESSION = "projects/p/locations/global/agents/a/sessions/s1"
CX = [
    {"request": {"session": SESSION, "queryInput": {"text": {"text": asked}}}, "createTime": at(n)}
    | {"response": {"queryResult": {"text": asked, "responseMessages": [{"text": {"text": [answer]}}]}}}
    for n, (asked, answer) in PAIRS
]
LEX = [
    {"sessionId": "s1", "requestId": str(n), "timestamp": at(n), "inputTranscript": asked}
    | {"messages": [{"contentType": "SSML", "content": f"<speak>{answer}</speak>"}]}
    for n, (asked, answer) in PAIRS
]
ACTIVITIES = [
    {
        "type": "message",
        "id": str(n),
        "timestamp": unix(n),
        "text": text,
        "from": {"role": int(side == "user")},
    }
    for n, (side, text) in enumerate(TALK)
]
TYPING = {"type": "typing", "text": "Looking it up", "from": {"role": 0}}
BOT, PERSON = {"id": "b", "role": "bot"}, {"id": "u", "name": "Ida"}
EVENTS = [
    {"event": "session_started"},
    *({"event": "user" if side == "user" else "bot", "text": text} for side, text in TALK),
]


def stored(events):
    return [
        {
            "id": n,
            "sender_id": "s",
            "type_name": own["event"],
            "data": json.dumps(own | {"timestamp": unix(n)}),
        }
        for n, own in enumerate(events)
    ]


FILES = {
    "es.jsonl": lines(
        {"session": SESSION, "queryResult": {"queryText": asked, "fulfillmentText": answer}}
        | {"originalDetectIntentRequest": {}}
        for _, (asked, answer) in PAIRS
    ),
    "es-from-python.json": [
        {
            "query_result": {
                "query_text": asked,
                "fulfillment_messages": [
                    {"platform": "SLACK", "text": {"text": ["On Slack"]}},
                    {"text": {"text": [answer]}},
                ],
                "output_contexts": [{"name": f"{SESSION}/contexts/hire"}],
            }
        }
        for _, (asked, answer) in PAIRS
    ],
    "cx.json": {"name": "projects/p/conversations/s1", "interactions": CX[::-1]},
    "cx-cloud-logging.json": [
        {"jsonPayload": own["response"], "labels": {"session_id": "s1"}, "timestamp": own["createTime"]}
        for own in CX[::-1]
    ],
    "cx-bigquery.csv": pd.DataFrame(
        {"conversation_name": SESSION, "turn_position": n, "request_time": at(0)}
        | {key: json.dumps(CX[n][key]) for key in ("request", "response")}
        for n in (1, 0)
    ).to_csv(index=False),
    "lex-v2.jsonl": lines(LEX[::-1]),
    "lex-cloudwatch.json": {"events": [{"timestamp": 1, "message": json.dumps(own)} for own in LEX]},
    "lex-s3.log": "".join(f"{own['timestamp']} {json.dumps(own)}\n" for own in LEX),
    "lex-v1.jsonl": lines(
        {"botName": "Hire", "userId": "u", "inputTranscript": asked, "botResponse": answer}
        for _, (asked, answer) in PAIRS
    ),
    "emulator.transcript": [
        {"type": "message", "channelId": "emulator", "conversation": {"id": "c"}, "text": text}
        | dict(zip(("from", "recipient"), (PERSON, BOT) if side == "user" else (BOT, PERSON), strict=True))
        for side, text in TALK
    ],
    "copilot.json": {"activities": [ACTIVITIES[0], TYPING, *ACTIVITIES[1:]]},
    "dataverse.csv": pd.DataFrame(
        {"name": "c_b", "conversationstarttime": at(0), "content": json.dumps({"activities": half})}
        for half in (ACTIVITIES[2:], ACTIVITIES[:2])
    ).to_csv(index=False),
    "rasa-upper-case.csv": pd.DataFrame(stored(EVENTS)).rename(columns=str.upper).to_csv(index=False),
    "rasa.csv": pd.DataFrame(stored(EVENTS)).to_csv(index=False),
}


@pytest.mark.parametrize("name", FILES)
def test_both_sides_are_read(read, name):
    assert talks(read(FILES[name], name=name)) == [TALK]


def test_sessions_may_interleave(read):
    entries = [own | {"sessionId": session} for own in LEX for session in "ab"]
    assert talks(read(lines(entries), name="log.jsonl")) == [TALK, TALK]


def test_an_event_is_not_the_users_words_and_a_webhook_is_a_tool(read):
    result = {"queryText": "WELCOME", "fulfillmentText": HOW}
    status = {"code": 14, "message": "Timed out"}
    run = read({"session": SESSION, "queryResult": result, "webhookStatus": status}, name="log.json")
    assert talks(run) == [[("system", HOW)]]
    assert tools(run) == [("webhook", "Timed out", True)]


def test_activities_without_roles_need_a_flag(read):
    names = {"user": "Ida", "system": "Paddles"}
    activities = [
        {"type": "message", "channelId": "directline", "from": {"id": names[side]}, "text": text}
        for side, text in TALK
    ]
    assert "--user Ida" in read({"activities": activities}, name="log.json").error
    assert talks(read({"activities": activities}, "--agent", "Paddles", name="log.json")) == [TALK]


def test_rasas_rows_may_come_in_any_order(read):
    rows = stored([*EVENTS[:3], *EVENTS])[::-1]
    assert talks(read(pd.DataFrame(rows).to_csv(index=False))) == [TALK, TALK[:2]]
    rows[0]["data"] = rows[0]["data"][:20]
    assert "line 2: its `data` is not whole JSON" in read(pd.DataFrame(rows).to_csv(index=False)).error
