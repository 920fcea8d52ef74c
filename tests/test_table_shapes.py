"""Tables with two sides in a row, a transcript in a cell or threads of replies, and lists of one side."""

import json

import pandas as pd
import pytest
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st

from conftest import CLEAN, conversations, said, tags
from toda_hf import Tagger
from toda_hf.logs.dialogues import read_dialogues
from toda_hf.logs.reading import read_log

ASK, ANSWER, THANKS, OTHER = "Is my bike ready?", "Nearly. Come at five.", "Will do.", "Do you sell bells?"
TALKS = [[("user", ASK), ("system", ANSWER), ("user", THANKS)], [("user", OTHER)]]
PAIRS = [("a", ASK, ANSWER), ("b", OTHER, None), ("a", THANKS, None)]


def table(header, rows):
    return pd.DataFrame(rows, columns=header.split(",")).to_csv(index=False)


@pytest.mark.parametrize(
    ("header", "flags"),
    [
        ("session_id,question,answer", ""),
        ("chat_id,message,response", ""),
        ("Chat ID,User Message,Bot Reply", ""),
        ("chat_id,customer,agent", ""),
        ("chat_id,input,output", ""),
        ("chat_id,prompt,completion", ""),
        ("chat_id,frage,antwort", "--user-column frage --agent-column antwort"),
        ("chat_id,text,antwort", "--agent-column antwort"),
    ],
)
def test_two_sides_in_a_row_are_two_turns(read, header, flags):
    run = read(f"Export of May\n\n{table(header, PAIRS)}", *flags.split())
    assert conversations(run) == TALKS
    assert list(run.rows[0]) == ["dialogue_id", "turn_id", "speaker", "text", "time"]


def test_exchanges_may_be_nested_in_json(read):
    turns = [{"user": ASK, "bot": ANSWER}, {"user": THANKS}]
    records = [
        {"id": "a", "team": "x", "turns": turns},
        {"id": "b", "turns": [{"user": OTHER, "bot": "We do."}]},
    ]
    run = read({"chats": records}, name="a.json")
    assert conversations(run) == [TALKS[0], [("user", OTHER), ("system", "We do.")]]
    assert run.rows[0]["team"] == "x"


def test_the_side_that_answers_comes_second(read):
    assert said(read(f"bot_response,user_message\n{ANSWER},{ASK}")) == TALKS[0][:2]
    assert said(read(f"user_reply,bot_message\n{THANKS},{ANSWER}")) == TALKS[0][1:]
    in_doubt = read(f"bot,user\n{ANSWER},{THANKS}")
    assert said(in_doubt) == TALKS[0][1:]
    assert "add --user-column user --agent-column bot" in in_doubt.err


def test_a_short_reply_is_a_turn_too(read):
    assert said(read("message,reply\nhi,hello there")) == [("user", "hi"), ("system", "hello there")]


def test_without_ids_each_exchange_stands_alone(read):
    content = f"system,question,answer\nBe kind to all.,{ASK},{ANSWER}\nBe kind to all.,{THANKS},"
    assert conversations(read(content)) == [TALKS[0][:2], TALKS[0][2:]]
    assert conversations(read(content, "--id-column", "")) == TALKS[:1]


def test_a_rows_time_and_labels_are_the_users(tmp_path):
    (tmp_path / "a.csv").write_text(
        f"chat_id,time,query,reply,intent\n1,2025-05-23 09:00,{ASK},{ANSWER},status"
    )
    (dialogue,) = read_dialogues(read_log(tmp_path / "a.csv"), reads=["labels"])
    assert [(bool(turn.time), turn.labels) for turn in dialogue.turns] == [(True, ("status",)), (False, None)]


def test_tag_gives_each_turn_with_all_cells_of_its_row(tag):
    (ask, yes, bye) = (row["text"] for row in tag(CLEAN).rows)
    content = table(
        "chat_id,bot_message,user_reply,text", [(1, ask, yes, "x"), (2, "", bye, "y"), (3, "", "", "z")]
    )
    run = tag(content)
    assert tags(run) == [*tags(tag(CLEAN)), (None, None)]
    assert [(row["text"], row["user_reply"], row["turn.text"]) for row in run.rows] == [
        ("x", yes, ask),
        ("x", yes, yes),
        ("y", bye, bye),
        ("z", "", ""),
    ]
    assert "Leave out --nested" in tag(content, "--nested").error


@pytest.mark.parametrize("kind", [list, pd.DataFrame, Dataset.from_list])
def test_python_reads_the_same_shapes(tiny_model, kind):
    given = kind([dict(zip(("chat_id", "question", "answer"), row, strict=True)) for row in PAIRS])
    tagged = Tagger(tiny_model).tag(given)
    assert type(tagged) is type(given)
    assert list(pd.DataFrame(list(tagged) if isinstance(tagged, Dataset) else tagged).text) == [
        ASK,
        ANSWER,
        OTHER,
        THANKS,
    ]


def as_messages(turns):
    return [
        {"role": "assistant" if speaker == "system" else speaker, "content": text} for speaker, text in turns
    ]


def as_lines(turns, line="{}: {}", gap="\n", names=("Customer", "Agent")):
    return gap.join(line.format(names[speaker == "system"], text) for speaker, text in turns)


@pytest.mark.parametrize("column", ["transcript", "Body", "conversation"])
@pytest.mark.parametrize(
    "spell",
    [
        as_lines,
        lambda turns: as_lines(turns, "[09:15] {}: {}", "\r\n\r\n"),
        lambda turns: as_lines(turns, gap=" | "),
        lambda turns: as_lines(turns, gap=" "),
        lambda turns: as_lines(turns, gap="\\n"),
        lambda turns: "<p>Chat Started: Friday</p>" + as_lines(turns, "( 1m 5s ) {}: {}", "<br>"),
        lambda turns: json.dumps(as_messages([("system", ""), *turns])),
        lambda turns: str(as_messages(turns)),
    ],
)
def test_a_transcript_in_a_cell_is_a_conversation(read, column, spell):
    run = read(
        table(f"id,agent,{column}", [(f"c{at}", "Al", spell(turns)) for at, turns in enumerate(TALKS * 2)])
    )
    assert conversations(run) == TALKS * 2
    assert (run.rows[0]["dialogue_id"], run.rows[0]["agent"], len(run.rows[0])) == ("c0", "Al", 6)


def test_a_cell_with_no_turns_does_not_hide_the_transcripts(read):
    run = read(table("id,transcript", [(1, "abandoned"), (2, "abandoned"), (3, as_lines(TALKS[0]))]))
    assert conversations(run) == TALKS[:1]
    assert "passed over 2 row(s) with no speaker" in run.err


def test_named_people_in_a_cell_need_a_flag(read):
    content = table("chat_id,body", [(1, as_lines(TALKS[0], names=("Ida", "Al")))])
    assert "cannot tell the role of 'Ida', 'Al'" in read(content).error
    assert conversations(read(content, "--agent", "Al")) == TALKS[:1]
    assert len(read(content, "--speaker-column", "").rows) == 1


def test_a_line_of_a_transcript_in_each_row(read):
    rows = [(chat, as_lines([turn])) for chat, turns in enumerate(TALKS) for turn in turns]
    assert conversations(read(table("chat_id,text", rows))) == TALKS


THREADS = [(3, 2, "user", THANKS), (7, None, "user", OTHER), (2, 1, "agent", ANSWER), (1, None, "user", ASK)]


@pytest.mark.parametrize(
    "ids", ["tweet_id,in_response_to_tweet_id", "id,parent_id", "Message ID,In Reply To"]
)
def test_replies_make_threads(read, tag, ids):
    content = table(f"{ids},role,text", THREADS)
    assert ",2.0," in content  # as pandas writes a column with gaps
    assert conversations(read(content)) == TALKS
    assert [(row["dialogue_id"], row["text"]) for row in tag(content).rows] == list(
        zip("1711", [THANKS, OTHER, ANSWER, ASK], strict=True)
    )


def test_replies_give_the_order_where_a_column_gives_the_conversation(read):
    rows = [("b" if own[0] == 7 else "a", *own) for own in THREADS]
    run = read(table("chat_id,id,reply_to,role,text", rows))
    assert (conversations(run), run.rows[0]["dialogue_id"]) == (TALKS, "a")


def test_branches_go_by_time_and_a_missing_start_still_joins_them(read):
    rows = [(2, 1, "user", "c", "09:03"), (3, 1, "user", "a", "09:01"), (4, 3, "bot", "b", "09:02")]
    assert conversations(read(table("id,reply_to,role,text,time", rows))) == [
        [("user", "a"), ("system", "b"), ("user", "c")]
    ]


def test_a_chat_with_a_few_replies_stays_whole(read):
    rows = [(at, 1 if at == 2 else "", "bot" if at % 2 else "user", "hi") for at in range(1, 7)]
    assert len(conversations(read(table("id,reply_to,role,text", rows)))) == 1


@given(st.lists(st.integers(-3, 20), min_size=1, max_size=20), st.randoms())
def test_a_reply_follows_its_parent_in_any_order_of_rows(read, draws, random):
    parents = {
        at: draw % at + 1 if draw >= 0 and at > draw % at + 1 else "" for at, draw in enumerate(draws, 1)
    }
    rows = [(at, parent, "user", f"m{at}") for at, parent in parents.items()]
    random.shuffle(rows)
    found = {row["text"]: row for row in read(table("tweet_id,in_reply_to_tweet_id,role,text", rows)).rows}
    assert len({row["dialogue_id"] for row in found.values()}) == list(parents.values()).count("")
    for own, above in ((found[f"m{at}"], found[f"m{parent}"]) for at, parent in parents.items() if parent):
        assert own["dialogue_id"] == above["dialogue_id"]
        assert own["turn_id"] > above["turn_id"]


def two_sided(column, user, agent):
    return table(
        f"chat_id,{column},text", [(1, user, ASK), (1, agent, ANSWER), (1, user, THANKS), (2, user, OTHER)]
    )


@pytest.mark.parametrize(
    ("column", "user", "agent"),
    [
        ("from_me", "0", "1"),
        ("spk", "A", "B"),
        ("senderId", "71", "9"),
        ("created_by", "Ida", "Al"),
        ("kind", "customer_message", "agent_message"),
        ("way", "in", "out"),
        ("agent_id", "", "9"),
        ("isStaff", "false", "true"),
        ("msg_type", "0", "1"),
    ],
)
def test_a_second_side_stops_the_guess_and_the_flag_mends_it(read, column, user, agent):
    content = two_sided(column, user, agent)
    assert f"Add --speaker-column {column}, and name" in read(content).error
    assert conversations(read(content, "--speaker-column", column, "--user", user)) == TALKS
    assert {speaker for speaker, _ in said(read(content, "--speaker-column", ""))} == {"user"}


def test_a_column_of_true_and_false_tells_the_sides_unless_names_are_given(read):
    assert conversations(read(two_sided("incoming", "true", "false"))) == TALKS
    content = f"author_id,incoming,text\n71,true,{ASK}\n9,false,{ANSWER}"
    assert said(read(content, "--user", "71")) == TALKS[0][:2]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("customer_id", "1 2 3 4"),
        ("user_id", "1 2 3 3"),
        ("intent", "contact_support customer_account contact_support customer_account"),
        ("spam", "0 1 0 1"),
        ("answer", "refund billing refund other"),
        ("agent", "Al Bo Al Bo"),
        ("response", "200 200 404 200"),
    ],
)
def test_a_plain_list_of_one_sides_messages_still_works(read, header, cells):
    texts = [ASK, "Name: Ida\nOrder: 12", "I told the agent: no", OTHER]
    run = read(table(f"text,{header}", list(zip(texts, cells.split(), strict=True))))
    assert conversations(run) == [[("user", text)] for text in texts]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"instruction,input,output\n{ASK},{OTHER},{ANSWER}", "any of 'instruction', 'input' could hold"),
        (f"frage,antwort\n{ASK},{ANSWER}", "--user-column NAME and --agent-column NAME"),
        (
            "id,reply_to,role,text\n1,2,user,a\n2,1,bot,b\n3,,user,c\n4,3,bot,d\n5,4,user,e",
            "line 2: the replies",
        ),
        ("id,reply_to,role,text\n1.2E+18,,user,a", "has been rounded"),
    ],
)
def test_a_shape_that_is_in_doubt_is_refused(read, content, message):
    assert message in read(content).error
