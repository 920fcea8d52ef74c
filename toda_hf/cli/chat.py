"""The command `toda chat`, which tags turns as they are typed."""

import io
import logging
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from toda_hf.cli.options import BackendOption, DeviceOption, ModelOption, RevisionOption, ThresholdOption
from toda_hf.cli.trackers import SlotsOption, TrackerOption, load_tracker
from toda_hf.console import printable
from toda_hf.data.dialogue import Row
from toda_hf.data.labels import USER
from toda_hf.data.names import usual_role

if TYPE_CHECKING:
    from toda_hf.tasks.acts.tagger import Session, Tagger
    from toda_hf.tasks.states.tracker import Tracker

logger = logging.getLogger(__name__)


def chat(
    model: ModelOption = None,
    revision: RevisionOption = None,
    threshold: ThresholdOption = None,
    backend: BackendOption = "auto",
    device: DeviceOption = None,
    json: Annotated[
        bool, typer.Option("--json", help="Answer each line of JSON with one, for a program.")
    ] = False,
    slots: SlotsOption = None,
    tracker: TrackerOption = None,
) -> None:
    """Tag turns as you type them.

    It shows each turn's acts and, if the model has them, its signals and the outcome so far. With --slots
    or --tracker, it also shows the state after each of the user's turns.

    A line is the user's, unless it starts with another speaker, as in `agent: Shall I book it?`. An empty
    line starts a new conversation, and Ctrl-D ends.
    """
    from toda_hf.tasks.acts.tagger import Tagger

    tagger = Tagger(model, revision=revision, threshold=threshold, backend=backend, device=device)
    answer = _answer_json if json else _answer_typing
    answer(tagger, load_tracker(tracker, slots, backend, device))


def _answer_json(tagger: "Tagger", tracker: "Tracker | None") -> None:
    from toda_hf.serve.lines import replies_to
    from toda_hf.serve.service import Service, warnings_in_replies

    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    with warnings_in_replies():
        for reply in replies_to(sys.stdin, Service(tagger, tracker)):
            print(reply, flush=True)


def _answer_typing(tagger: "Tagger", tracker: "Tracker | None") -> None:
    from toda_hf.tasks.states.tables import spell_state

    speakers = {speaker.casefold(): speaker for speaker in tagger.speakers}
    default = speakers.get(USER, tagger.speakers[0])
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        other = next((speaker for speaker in tagger.speakers if speaker != default), default)
        logger.info(
            "Type a turn, or `%s: ...` for the other side. An empty line starts afresh; Ctrl-D ends.", other
        )
    session, tracking = tagger.session(), tracker.session() if tracker else None
    for line in sys.stdin:
        if not line.strip():
            session, tracking = tagger.session(), tracker.session() if tracker else None
            continue
        name, colon, rest = (part.strip() for part in line.partition(":"))
        named = speakers.get(name.casefold()) or speakers.get(usual_role(name) or "")
        speaker, text = (named, rest) if colon and named else (default, line.strip())
        parts = _described(session.add(speaker, text), session)
        if tracking and (tracked := tracking.add(speaker, text))["state"] is not None:
            parts.append(f"state: {spell_state(tracked['state'], tracked.get('state_scores'))}")
        print(printable(" | ".join(parts)), flush=True)


def _described(turn: Row, session: "Session") -> list[str]:
    """Return a turn's acts, then any signals, then the outcome if the conversation ended here."""
    acts = ", ".join(f"{act} {turn['scores'][act]:.2f}" for act in turn["acts"] or ())
    parts = [f"{turn['speaker']}: {acts or '-'}"]
    if signals := turn.get("signals"):
        parts.append("signals: " + ", ".join(f"{own} {turn['signal_scores'][own]:.2f}" for own in signals))
    if scores := session.outcome_scores:
        parts.append(f"so far: {session.outcome} {max(scores.values()):.2f}")
    return parts
