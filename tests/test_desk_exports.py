"""Help desks' exports give the customer's and the agent's turns, in order, and never a private note."""

import csv
import io
import json

import pandas as pd
import pytest

from exported import ASK, DONE, HOW, SECRET, TALK, THREE, at, lines, talks, tools, unix

# Who writes, what, and whether the customer sees it.
THREAD = [(7, ASK, True), (3, SECRET, False), (3, HOW, True), (7, THREE, True), (3, DONE, True)]
USERS = [{"id": 7, "name": "Ida", "role": "end-user"}, {"id": 3, "name": "Bo", "role": "admin"}]
COMMENTS = [
    {"id": n, "type": "Comment", "author_id": who, "body": text, "public": public, "created_at": at(n)}
    for n, (who, text, public) in enumerate(THREAD, start=1)
]
AUDITS = [
    {"ticket_id": 41, "author_id": own["author_id"], "created_at": own["created_at"]}
    | {"events": [{"type": "Notification", "body": SECRET}, {k: own[k] for k in ("type", "body", "public")}]}
    for own in COMMENTS
]
REPLIES = [
    {"id": n, "ticket_id": 41, "user_id": who, "incoming": who == 7, "private": not public}
    | {"body": f"<div>{text}</div>", "body_text": text, "created_at": at(n)}
    for n, (who, text, public) in enumerate(THREAD)
][1:]
TICKET = {"id": 41, "requester_id": 7, "status": 4, "description_text": ASK, "created_at": at(0)}
WOOT = [
    {"id": n, "conversation_id": 5, "inbox_id": 1, "content": text, "message_type": int(who == 3)}
    | {
        "private": not public,
        "created_at": unix(n // 2),
        "sender": {"type": "user" if who == 3 else "contact"},
    }
    for n, (who, text, public) in enumerate(THREAD, start=1)
]
PARTS = [
    {"id": n, "part_type": "comment" if public else "note_and_unsnooze", "body": f"<p>{text}</p>"}
    | {"author": {"type": "admin" if who == 3 else "lead"}, "created_at": unix(n)}
    for n, (who, text, public) in enumerate(THREAD)
]


def intercom(*parts):
    listed = {"type": "conversation_part.list", "conversation_parts": [*PARTS[1:], *parts]}
    opening = {"type": "conversation", "id": "9", "created_at": unix(0), "source": PARTS[0]}
    return opening | {"conversation_rating": {"rating": 4}, "conversation_parts": listed}


WITH_A_NOTE = {
    "zendesk.json": {"comments": COMMENTS, "users": USERS},
    "zendesk-newest-first.json": {"comments": COMMENTS[::-1], "users": USERS},
    "zendesk-audits.json": {"audits": AUDITS, "users": USERS},
    "zendesk-account.jsonl": lines(
        [{"id": 41, "requester": USERS[0], "assignee": USERS[1], "comments": COMMENTS}]
    ),
    "zendesk-overlapping-pages.jsonl": lines(
        [
            {"comments": COMMENTS[:3], "users": USERS, "next_page": "?page=2"},
            {"comments": COMMENTS[2:], "users": USERS, "next_page": None},
        ]
    ),
    "freshdesk.json": TICKET | {"conversations": REPLIES[::-1]},
    "freshdesk-apart.jsonl": lines([*REPLIES, TICKET]),
    "chatwoot.json": {"meta": {}, "payload": WOOT[::-1]},
    "chatwoot.csv": pd.DataFrame(WOOT).drop(columns="sender").to_csv(index=False),
    "chatwoot-respelt.csv": pd.DataFrame(WOOT)
    .drop(columns="sender")
    .astype({"message_type": float})
    .rename(columns=lambda name: name.replace("_", " ").title())
    .to_csv(index=False),
    "chatwoot-webhooks.jsonl": lines(
        own | {"event": event, "message_type": ["incoming", "outgoing"][own["message_type"]]}
        for own in WOOT
        for event in ("message_created", "message_updated")
    ),
    "intercom.json": intercom(),
    "intercom-webhook.json": {"topic": "conversation.admin.closed", "data": {"item": intercom()}},
}


@pytest.mark.parametrize("name", WITH_A_NOTE)
def test_a_note_is_counted_and_is_not_speech(read, name):
    run = read(WITH_A_NOTE[name], name=name)
    assert talks(run) == [TALK]
    assert "passed over 1 internal note(s)" in run.err
    assert SECRET not in run.out


def test_zendesk_asks_for_a_side_that_the_file_does_not_give(read):
    assert "--user 7" in read({"comments": COMMENTS}, name="log.json").error
    assert talks(read({"comments": COMMENTS}, "--user", "7", name="log.json")) == [TALK]


def test_a_comment_that_was_made_private_is_a_note(read):
    slip = AUDITS[2] | {"events": [{"id": 99, "type": "Comment", "body": SECRET, "public": True}]}
    mend = AUDITS[2] | {"events": [{"type": "CommentPrivacyChange", "comment_id": 99, "public": False}]}
    assert talks(read({"audits": [*AUDITS, slip, mend], "users": USERS}, name="log.json")) == [TALK]


def test_a_ticket_of_notes_alone_has_no_turns(read):
    assert read({"comments": COMMENTS[1:2]}, name="log.json").rows == []


def test_a_missing_page_or_opening_is_said(read):
    assert "more follow" in read({"comments": COMMENTS, "users": USERS, "next_page": "x"}, name="a.json").err
    assert "opening message is missing" in read(REPLIES, name="b.json").err


def test_a_zendesk_chat_has_its_rating_as_a_field(read):
    names = {"user": "Ida", "system": "Bo"}
    history = [
        {"type": "chat.msg", "name": names[side], "msg": text, "timestamp": at(n)}
        for n, (side, text) in enumerate(TALK)
    ]
    chat = {"id": "c", "type": "chat", "visitor": {"name": "Ida"}, "agent_names": ["Bo"], "rating": "good"}
    chat |= {"comment": "Quick!", "history": [{"type": "chat.memberjoin", "name": "Ida"}, *history]}
    run = read({"chats": [chat]}, name="log.json")
    assert talks(run) == [TALK]
    assert run.rows[0]["rating"] == "good"
    assert "both called 'Ida'" in read(chat | {"agent_names": ["Ida"]}, name="log.json").error


def test_intercom_gives_its_rating_and_its_bots_actions(read):
    action = {"author": {"type": "bot"}, "event_details": {"action": {"name": "Book", "result": "failed"}}}
    steps = [action | {"part_type": f"custom_action_{step}"} for step in ("started", "finished")]
    run = read(intercom(*steps), name="log.json")
    assert tools(run) == [("Book", "failed", True)]
    assert run.rows[0]["rating"] == 4


def test_a_conversations_time_has_one_column_in_every_tagged_row(tag):
    conversation = intercom() | {"source": {key: PARTS[0][key] for key in ("author", "body")}}
    rows = tag(json.dumps(conversation), name="log.json").rows
    assert {row["conversation.created_at"] for row in rows} == {unix(0)}


def test_an_edit_replaces_its_message(read):
    edited = WOOT[0] | {"event": "message_updated", "content": "A canoe."}
    assert talks(read(lines([*WOOT, edited]), name="log.jsonl")) == [[("user", "A canoe."), *TALK[1:]]]


@pytest.mark.parametrize("name", ["chatwoot.csv", "chatwoot-respelt.csv"])
def test_tagging_a_desks_table_gives_every_row_back(tag, name):
    table = WITH_A_NOTE[name]
    rows, given = tag(table).rows, list(csv.DictReader(io.StringIO(table)))
    assert [{key: row[key] for key in given[0]} for row in rows] == given
    assert [row["scores"] is not None for row in rows] == [public for *_, public in THREAD]


@pytest.mark.parametrize("content", [json.dumps(COMMENTS), [{"type": "tool_result", "content": COMMENTS}]])
def test_a_ticket_that_an_agents_tool_fetched_does_not_make_the_log_zendesks(read, content):
    messages = [{"role": "user", "content": "Any news?"}, {"role": "tool", "content": content}]
    assert talks(read({"messages": messages}, name="log.json")) == [[("user", "Any news?")]]


def test_a_broken_export_is_one_line(read):
    broken = TICKET | {"conversations": [*REPLIES, "oops"]}
    assert "does not have the structure of Freshdesk's tickets" in read(broken, name="log.json").error


def test_connect_has_the_bot_and_the_agent_on_one_side(read):
    items = [
        {"Id": str(n), "Type": "MESSAGE", "ParticipantRole": role, "Content": text, "AbsoluteTime": at(n)}
        for n, (role, text) in enumerate(
            [("CUSTOMER", ASK), ("SYSTEM", HOW), ("CUSTOMER", THREE), ("AGENT", DONE)]
        )
    ]
    items[1] |= {
        "ContentType": "application/vnd.amazonaws.connect.message.interactive",
        "Content": json.dumps({"templateType": "ListPicker", "data": {"content": {"title": HOW}}}),
    }
    joined = {"Type": "EVENT", "ParticipantRole": "AGENT", "AbsoluteTime": at(2)}
    assert talks(read({"ContactId": "c", "Transcript": [joined, *items[::-1]]}, name="log.json")) == [TALK]


def test_contact_lens_has_roles_in_its_participants(read):
    ids = {"system": "p1", "user": "p2"}
    people = [
        {"ParticipantId": own, "ParticipantRole": role} for own, role in [("p1", "AGENT"), ("p2", "CUSTOMER")]
    ]
    said = [
        {"ParticipantId": ids[side], "Content": text, "BeginOffsetMillis": 1500 * n}
        for n, (side, text) in enumerate(TALK)
    ]
    run = read({"Participants": people, "Transcript": said}, name="log.json")
    assert talks(run) == [TALK]
    assert run.rows[2]["time"] == "00:00:03"
