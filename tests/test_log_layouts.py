"""Columns, speakers and the order of turns."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import CLEAN, tags

ASK = '"Polish food, right?"'
NOT_A_TURN = (None, None)


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        (
            f"Ticket ID,Author,Author Type,Body\n1,Sam,admin,{ASK}\n1,Kim,lead,yes\n2,Al,user,thanks bye",
            "",
        ),
        (f"chat_id,author,Is Bot,text\n1,Sam,TRUE,{ASK}\n1,Kim,0,yes\n2,Al,no,thanks bye", ""),
        (f"id,which,message\n1,outbound,{ASK}\n1,inbound,yes\n2,inbound,thanks bye", ""),
        (f"session,chat_id,role,text,body\na,1,bot,{ASK},\na,1,human,yes,\nb,2,human,thanks bye,", ""),
        (f"chat_id,role,text\n1,bot,{ASK}\n,human,yes\n2,human,thanks bye", ""),
        (f"chat_id,role,text\n1,bot,{ASK}\n1,human,yes\n,human,thanks bye", ""),
        (
            f"no,by,said\n1,Sam,{ASK}\n1,Kim,yes\n2,Al,thanks bye",
            "--id-column no --speaker-column BY --text-column said --agent sam",
        ),
        (
            'chat_id,role,body\n1,bot,"<p>Polish <b>food</b>,<br>right&#63;</p>"\n'
            "1,user,<div>yes</div>\n2,user,thanks&nbsp;bye",
            "",
        ),
    ],
)
def test_an_export_gets_the_tags_of_the_clean_table(tag, content, flags):
    assert tags(tag(content, *flags.split())) == tags(tag(CLEAN))


@pytest.mark.parametrize(
    ("header", "plain", "odd", "flags"),
    [
        ("public", "true", "agent,no,FALSE", ""),
        ("part_type", "comment", "agent,no,note", ""),
        ("x", "", "Internal note,no,", ""),
        ("x", "", ",no,", ""),
        ("x", "", "Router,no,", "--skip router"),
    ],
)
def test_a_note_is_kept_and_changes_no_tag(tag, header, plain, odd, flags):
    run = tag(f"role,text,{header}\nagent,{ASK},{plain}\n{odd}\nuser,yes,{plain}", *flags.split())
    first, second, _ = tags(tag(CLEAN))
    assert tags(run) == [first, NOT_A_TURN, second]
    assert "passed over 1 " in run.err


def test_without_a_speaker_column_rows_are_one_sides(tag):
    run = tag("message\nthanks bye\nPolish food, right?")
    assert tags(run)[0] == tags(tag(CLEAN))[2]
    assert run.rows[1]["message"] == "Polish food, right?"
    assert "--speaker-column" in run.err
    assert tags(tag(f"n,text\n1,{ASK}", "--speaker", "agent")) == tags(tag(CLEAN))[:1]


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("role,text,body\nuser,a,b", "", "Choose with --text-column text or --text-column body"),
        ("role,sender,text\nuser,bot,a", "", "Choose with --speaker-column role or --speaker-column sender"),
        (
            "chat_id,ticket_id,text\n1,1,a\n2,1,b",
            "",
            "Choose with --id-column chat_id or --id-column ticket_id",
        ),
        ("from,text\nSam,a\nKim,b", "", "line 2: cannot tell the role of 'Sam', 'Kim'"),
        ("from,text\nSam,a\nKim,b", "--user Kimm", "It has no 'kimm'"),
        ("from,text\nSam,a\nKim,b\nAl,c", "--user Kim --agent Sam", "role of 'Al'"),
        ("from,text\nSam,a", "--user Sam --agent Sam", "two roles"),
        ("from,text\nCustomer Success,a", "", "cannot tell the role"),
        ("by,kind,said\nuser,message,hi", "", "Name the column with --text-column"),
        ("by,kind,said\nuser,message,hi\nbot,message,hello", "", "Name the column with --text-column"),
        ("on,by,kind,said\nticket,agent,comment,hi\nticket,user,comment,no", "", "Name the column with"),
        (CLEAN, "--time-column sent", "no column for --time-column sent"),
        ("at,role,text\nsoon,user,a", "--time-column at", "line 2: 'soon' is not a time"),
        (
            "at,role,text\n01/02/2025,user,a\n02/01/2025,bot,b",
            "--time-column at",
            "the day or the month first",
        ),
        ("at,role,text\n2025-01-02,user,a\n1735800000,bot,b", "--time-column at", "Write all times alike"),
    ],
)
def test_it_does_not_guess(tag, content, flags, message):
    assert message in tag(content, *flags.split()).error


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("9", "10"),
        ("1735800000.25", "1735800000.5"),
        ("2025-01-02T10:00:00+02:00", "2025-01-02T09:00:00Z"),
        ("31/01/2025 23:59", "01/02/2025 00:01"),
        ("12/31/2024 11:59 PM", "1/1/2025 12:01 AM"),
        ("01.02.2025 9:05", "01.02.2025 10:00"),
        ("3 March 2025 09:00", "1 April 2025 08:00"),
    ],
)
def test_a_named_time_column_orders_the_turns_but_not_the_rows(tag, earlier, later):
    content = f"created_at,role,text\n{later},user,yes\n{earlier},bot,{ASK}"
    assert tags(tag(content, "--time-column", "Created At")) == tags(tag(CLEAN))[1::-1]
    unordered = tag(content)
    assert "To follow it, add --time-column created_at" in unordered.err
    assert tags(unordered) == tags(tag(f"role,text\nuser,yes\nbot,{ASK}"))
    assert "disagrees" not in tag(f"created_at,role,text\n{earlier},user,yes\n{later},bot,{ASK}").err


@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.sampled_from(["user", "bot"]), st.sampled_from(["yes", "no", ASK])),
        min_size=1,
    )
)
def test_interleaving_changes_no_tag(tag, rows):
    def tagged(rows):
        return tag("chat_id,role,text\n" + "\n".join(",".join(map(str, row)) for row in rows)).rows

    mixed = sorted(tagged(rows), key=lambda row: row["chat_id"])
    for one, other in zip(mixed, tagged(sorted(rows, key=lambda row: row[0])), strict=True):
        assert one["scores"] == pytest.approx(other["scores"], abs=2e-4)


def test_curly_quotes_are_shown_as_written_and_tagged_as_straight_ones(tag, read):
    assert read("text\nI\u2019m late").rows[0]["text"] == "I\u2019m late"
    assert tags(tag("text\nI\u2019m after a ferry")) == tags(tag("text\nI'm after a ferry"))
