"""Marks and counts a log's conversations, and writes the page."""

import shlex
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from toda_hf import __version__
from toda_hf.data.dialogue import Dialogue
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import USER
from toda_hf.logs.fields import find_field, start_of
from toda_hf.outputs import staged_file
from toda_hf.report.acts import mark_acts, mark_steps
from toda_hf.report.answers import find_answers
from toda_hf.report.census import Census, link_to
from toda_hf.report.conversations import Conversation
from toda_hf.report.fields import mark_fields
from toda_hf.report.flows import lay_out
from toda_hf.report.groups import compare, mark_periods
from toda_hf.report.marks import OUTCOMES, meaning_of, side_of
from toda_hf.report.payload import make_payload
from toda_hf.report.scores import mark_confusions
from toda_hf.report.trouble import mark_trouble
from toda_hf.review import Reason
from toda_hf.review.compare import PERIODS
from toda_hf.tasks.acts.tagger import Tagger

ASSETS = Path(__file__).with_name("assets")
# Each file may use those before it as it starts, and any other once the page has started.
SCRIPTS = """dom data search query address arrows readout work entries list filters transcript chooser
    download labelling main"""
STYLES = "theme base overview charts list transcript label"


class Grouping(NamedTuple):
    """The fields whose groups the page compares, and the period of its trend if the user chose one."""

    fields: Sequence[str] = ()
    period: str | None = None


def find_grouping(dialogues: Sequence[Dialogue], names: Sequence[str]) -> Grouping:
    """Return what the names given to `--by` mean, or raise a `TodaError`. A log's own `week` comes first."""
    known = {field for dialogue in dialogues for field in dialogue.fields}
    found = dict.fromkeys(find_field((own.fields for own in dialogues), name, PERIODS) for name in names)
    periods = [name for name in found if name not in known]
    if len(periods) > 1:
        raise TodaError(f"The page has one trend, so give --by either {periods[0]} or {periods[1]}.")
    if periods and not any(map(start_of, dialogues)):
        raise TodaError(f"--by {periods[0]} needs times. If the log has them, name them with --time-column.")
    return Grouping([name for name in found if name in known], next(iter(periods), None))


def write_report(
    conversations: Sequence[Conversation],
    reasons: Sequence[Reason],
    tagger: Tagger,
    path: Path,
    *,
    title: str,
    model_name: str,
    by: Grouping,
) -> None:
    """Write the page about conversations as `read_conversations` gives them. This adds their marks."""
    speakers = [speaker for speaker in tagger.speakers if tagger.speaker_labels.get(speaker)]
    speakers.sort(key=lambda speaker: speaker != USER)
    for conversation in conversations:
        mark_acts(conversation, speakers)
        mark_trouble(conversation, tagger.signals)
    flows = mark_steps(conversations, speakers)
    scores = mark_confusions(conversations, speakers)
    fields = mark_fields(conversations, by.fields)
    period, periods = mark_periods(conversations, by.period)

    census = Census(conversations)
    ranked = sorted(conversations, key=lambda one: (-one.trouble, -len(set(one.signs)), -len(one.signs)))
    script = _joined("scripts", SCRIPTS, "js")
    page = (
        _environment()
        .get_template("page.html.jinja")
        .render(
            title=title,
            model_name=model_name,
            tagger=tagger,
            speakers=speakers,
            ranked=ranked,
            turns=sum(len(one.turns) for one in conversations),
            days=sorted({started.date() for one in conversations if (started := one.started)}),
            census=census,
            answers=find_answers(census, reasons, tagger),
            fields=fields,
            trend=compare(period, periods, conversations, census) if periods else None,
            groups=[
                compare(own.name, own.choices, conversations, census)
                for own in fields
                if own.name in by.fields
            ],
            flows=[lay_out(steps, census) for steps in flows],
            scores=scores,
            data=make_payload(ranked, census.marks, [field.name for field in fields], tagger),
            style=_joined("styles", STYLES, "css"),
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )
    with staged_file(path) as stage:
        stage.write_bytes(page.encode(errors="replace"))


def _joined(folder: str, names: str, ending: str) -> str:
    return "\n".join(
        (ASSETS / folder / f"{name}.{ending}").read_text(encoding="utf-8") for name in names.split()
    )


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(ASSETS / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {
        "number": "{:,}".format,
        "counted": lambda count, noun: f"{count:,} {noun}{'' if count == 1 else 's'}",
        "percent": _percent,
        "quoted": shlex.quote,
        "side": side_of,
        "meaning": meaning_of,
    }
    environment.globals |= {"version": __version__, "link_to": link_to, "outcome_marks": OUTCOMES}
    return environment


def _percent(share: float) -> str:
    """Round a share, but never to a 0% or a 100% that it is not."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
