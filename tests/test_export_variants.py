"""Less usual shapes that the vendors' formats allow give the same turns as the usual ones."""

import json

import pytest

from exported import ASK, DONE, HOW, TALK, THREE, at, lines, talks, tools, unix

WOOT = [
    {"id": n, "conversation_id": 5, "content": text, "message_type": n % 2, "created_at": unix(n)}
    for n, (_, text) in enumerate(TALK)
]
BUTTONS = WOOT[1] | {"content_type": "input_select", "content_attributes": {"items": []}}
CHOSEN = BUTTONS | {"content_attributes": {"submitted_values": [{"title": THREE, "value": "2h"}]}}
FORM = {"content_type": "form", "content_attributes": {"submitted_values": [{"name": "h", "value": THREE}]}}
COMMENTS = [
    {"id": n, "author_id": 7 + n % 2, "body": text, "public": True, "created_at": at(n)}
    for n, (_, text) in enumerate(TALK)
]
USERS = [{"id": 7, "role": "end-user"}, {"id": 8, "role": "agent"}]
NOTES = [
    {"id": n, "ticket_id": 4, "incoming": side == "user", "body": text, "created_at": at(n)}
    for n, (side, text) in enumerate(TALK)
][1:]
CARD = {"contentType": "ImageResponseCard", "imageResponseCard": {"title": HOW}}
LEX = [
    {"sessionId": "s", "timestamp": at(0), "inputTranscript": ASK, "messages": [CARD]},
    {"sessionId": "s", "timestamp": at(1), "inputTranscript": THREE, "messages": [{"content": DONE}, CARD]},
]


def webhook(message, event="message_created"):
    return message | {"event": event, "created_at": at(message["id"])}


def span(attributes):
    return {"traceId": "t", "spanId": "s", "startTime": at(0), "attributes": attributes}


def said(role, text, **more):
    return {"role": role, "parts": [{"type": "text", "content": text}], **more}


def cx_webhook(response, asked, *answers):
    messages = [{"text": {"text": [answer]}} for answer in answers]
    return {
        "detectIntentResponseId": response,
        "sessionInfo": {"session": "s"},
        "text": asked,
        "messages": messages,
    }


FILES = {
    "dialogflow-two-webhooks-in-a-turn.jsonl": lines(
        [cx_webhook("1", ASK), cx_webhook("1", ASK, HOW), *[cx_webhook("2", THREE, DONE)] * 2]
    ),
    "chatwoot-times-of-two-kinds.jsonl": lines(
        [{"event": "conversation_created", "id": 5, "messages": WOOT[:1]}, *map(webhook, WOOT[::-1])]
    ),
    "chatwoot-button.json": {"payload": [WOOT[3], CHOSEN, WOOT[0]]},
    "chatwoot-form.json": {"payload": [WOOT[0], WOOT[1] | FORM, WOOT[3]]},
    "chatwoot-button-webhooks.jsonl": lines(
        [webhook(WOOT[0]), webhook(BUTTONS), *[webhook(CHOSEN, "message_updated")] * 2, webhook(WOOT[3])]
    ),
    "chatwoot-only-the-bot-is-named.json": [*WOOT[:3], WOOT[3] | {"sender": {"type": "agent_bot"}}],
    "zendesk-users-on-one-page.jsonl": lines(
        [{"comments": COMMENTS[:2], "next_page": "?page=2"}, {"comments": COMMENTS[2:], "users": USERS}]
    ),
    "zendesk-users-apart.json": [{"comments": COMMENTS}, {"users": USERS}],
    "freshdesk-bare-notes.json": {"id": 4, "requester_id": 7, "description": ASK, "notes": NOTES},
    "lex-cards.jsonl": lines(LEX),
    "lex-query-results.json": {
        "results": [
            [
                {"field": "@timestamp", "value": own["timestamp"]},
                {"field": "@message", "value": json.dumps(own)},
            ]
            for own in LEX[::-1]
        ]
    },
    "opentelemetry-a-choice-cut-short.json": span(
        {
            "gen_ai.input.messages": [said("user", ASK), said("assistant", HOW), said("user", THREE)],
            "gen_ai.output.messages": [
                said("assistant", DONE, finish_reason="stop"),
                said("assistant", "Well, in", finish_reason="length"),
            ],
        }
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_variant_gives_the_same_turns(read, name):
    assert talks(read(FILES[name], name=name)) == [TALK]


def test_what_a_user_says_twice_to_dialogflow_counts_twice(read):
    run = read(lines([cx_webhook("1", ASK, HOW), cx_webhook("2", ASK, HOW)]), name="log.jsonl")
    assert talks(run) == [TALK[:2] * 2]


def test_the_answer_to_a_private_form_is_no_turn(read):
    messages = [WOOT[0], WOOT[1] | FORM | {"private": True}]
    assert talks(read({"payload": messages}, name="log.json")) == [TALK[:1]]


def test_openinference_gives_its_words_and_tools(read):
    sent = {
        "0.message.role": "user",
        "0.message.contents.0.message_content.text": ASK,
        "1.message.role": "assistant",
        "1.message.tool_calls.0.tool_call.id": "c1",
        "1.message.tool_calls.0.tool_call.function.name": "stock",
        "2.message.role": "tool",
        "2.message.tool_call_id": "c1",
        "2.message.content": "3 left",
    }
    answer = {
        "0.message.role": "assistant",
        "0.message.contents.0.message_content.type": "reasoning",
        "0.message.contents.0.message_content.text": "I should ask.",
        "1.message.role": "assistant",
        "1.message.content": HOW,
    }
    attributes = {f"llm.input_messages.{key}": value for key, value in sent.items()}
    attributes |= {f"llm.output_messages.{key}": value for key, value in answer.items()}
    run = read(span(attributes), name="log.json")
    assert talks(run) == [TALK[:2]]
    assert tools(run) == [("stock", "3 left", False)]


def test_captions_may_name_a_voice_by_a_label_too(read):
    cues = [f"<v Ida>{ASK}", f"<v Bo>{HOW}", f"Ida: {THREE}", f"Bo: {DONE}", "Note: bring a hat."]
    text = "".join(f"\n00:0{n}.000 --> 00:0{n + 1}.000\n{cue}\n" for n, cue in enumerate(cues))
    run = read(f"WEBVTT\n{text}", "--user", "Ida", name="call.vtt")
    assert talks(run) == [[*TALK[:3], ("system", f"{DONE} Note: bring a hat.")]]


@pytest.mark.parametrize("stamp", ["06/05, 10:0{}", "5/6, 9:0{}\u202fPM", "06.05., 10:0{}"])
def test_messages_copied_from_whatsapp_on_a_phone_have_no_year_and_so_no_time(read, stamp):
    text = "".join(f"[{stamp.format(n)}] {['Ida', 'Bo'][n % 2]}: {own}\n" for n, (_, own) in enumerate(TALK))
    run = read(text, "--user", "Ida", name="chat.txt")
    assert talks(run) == [TALK]
    assert {row["time"] for row in run.rows} == {None}


def test_such_a_copy_inside_a_message_stays_part_of_it(read):
    pasted = "You wrote:\n[01/05, 09:00] Bo: Friday is free."
    run = read(
        f"06/05/2025, 10:00 - Ida: {pasted}\n06/05/2025, 10:01 - Bo: {DONE}\n", "--user", "Ida", name="a.txt"
    )
    assert talks(run) == [[("user", pasted), ("system", DONE)]]


def test_the_advice_on_a_column_of_kinds_names_the_customers(read):
    threads = [{"type": kind, "body": ASK} for kind in ["note", "message", "customer", "message", "customer"]]
    assert "--user customer" in read({"threads": threads}, name="log.json").error
