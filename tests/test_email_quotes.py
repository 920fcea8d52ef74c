"""What an email quotes is not its author's speech, and nothing else is taken for a quote."""

import pandas as pd
import pytest

from conftest import said
from toda_hf import Tagger

OFFER, OWN = "We have it in green. Shall I send that?", "Yes please."
INTRO = "On Fri, 23 May 2025 at 09:00, Spoke Shop <hi@spoke.example> wrote:"
HTML_INTRO = INTRO.replace("<", "&lt;").replace(">", "&gt;")
HEADERS = "From: Spoke Shop <hi@spoke.example>\nSent: Friday, May 23, 2025 9:00 AM\nTo: Ida\nSubject: Bell"
REPLIES = [
    f"{OWN}\n\n{INTRO}\n> {OFFER}",
    f"{OWN}\r\n\r\n{INTRO.replace(' wrote', chr(10) + 'wrote')}\r\n\r\n> {OFFER}\r\n>> Older",
    f"{OWN}\n\n{INTRO}\n{OFFER}",
    f"{INTRO}\n> We have it in green.\n> Shall I send that?\n\n{OWN}",
    f"{OWN}\n\n> {INTRO}\n>\n> {OFFER}",
    f"{OWN} {INTRO} {OFFER}",
    f"{OWN}\n\nAm 23.05.2025 um 09:00 schrieb Spoke Shop:\n> {OFFER}",
    f"{OWN}\n\nLe ven. 23 mai 2025 à 09:00, Spoke Shop a écrit\u00a0:\n> {OFFER}",
    f"{OWN}\n\nIl giorno 23 mag 2025, alle ore 09:00, Spoke Shop ha scritto:\n\n> {OFFER}",
    f"{OWN}\n\n-----Original Message-----\n{HEADERS}\n\n{OFFER}",
    f"{OWN}\n\n{'_' * 32}\n{HEADERS}\n\n{OFFER}",
    f"{OWN}\n\n{HEADERS}\n\n{OFFER}\n\n{INTRO}\n> Older",
    f"{OWN}\n\nDe : Spoke Shop\nEnvoyé : vendredi 23 mai 2025\nObjet : Bell\n\n{OFFER}",
    f"{OWN}\n\n##- Please type your reply above this line -##\n{OFFER}",
    f"> Shall I send that?\n{OWN}",
    f'<div>{OWN}</div><div class="gmail_quote"><div>{HTML_INTRO}<br></div>'
    f"<blockquote>{OFFER}</blockquote></div>",
    f'<p>{OWN}</p><blockquote type="cite"><div>{HTML_INTRO}</div>'
    f"<blockquote>{OFFER}</blockquote></blockquote>",
    f"<blockquote>{OFFER}</blockquote><p>Yes <b>please</b>.</p>",
    f'<p>{OWN}</p><hr><div id="divRplyFwdMsg"><b>From:</b> Spoke Shop<br><b>Sent:</b> 23 May<br>'
    f"<b>Subject:</b> Bell</div><div>{OFFER}</div>",
]


def exchange(reply):
    return [{"speaker": "system", "text": OFFER}, {"speaker": "user", "text": reply}]


@pytest.mark.parametrize("reply", REPLIES)
def test_a_quote_is_left_out(read, reply):
    assert said(read(exchange(reply), name="a.json")) == [("system", OFFER), ("user", OWN)]


@pytest.mark.parametrize(
    "text",
    [
        "A ticket, please.\nFrom: Leeds\nTo: York\nDate: 23 May 2025",
        "Hello.\nOn reflection, this is what I wrote:\nno bell",
        "Send this at 10:30:\n> Dear Al,\n> my bell\n> is broken",
        f"Two things\n{'_' * 32}\nA bell and a lamp",
        f"{HEADERS}\n\nWhere is my bell?",
        "We are\n> 5 people",
    ],
)
def test_a_persons_own_lines_stay(read, text):
    assert said(read(exchange(text), name="a.json"))[1] == ("user", text)


def test_answers_between_quoted_lines_stay(read):
    run = read(exchange(f"Hello.\n{INTRO}\n> Green?\nYes.\n> Today?\nNo."), name="a.json")
    assert said(run)[1] == ("user", "Hello.\nYes.\nNo.")
    assert "passed over 1 quotation(s) of an earlier email, first on item 2" in run.err


def test_files_lists_and_live_turns_agree_and_keep_the_whole_text(tag, tiny_model):
    tagger, turns = Tagger(tiny_model), exchange(REPLIES[0])
    session = tagger.session()
    wanted = tagger.tag(exchange(OWN))[1]["scores"]
    from_file = tag(pd.DataFrame(turns).to_csv(index=False)).rows
    for _, reply in (from_file, tagger.tag(turns), [session.add(turn) for turn in turns]):
        assert reply["text"] == REPLIES[0]
        assert reply["scores"] == pytest.approx(wanted, abs=2e-4)
