"""`toda chat`."""

import io
import logging
import sys

from toda_hf.cli.options import BackendOption, DeviceOption, ModelOption, RevisionOption, ThresholdOption
from toda_hf.console import printable
from toda_hf.data.labels import USER
from toda_hf.data.names import usual_role

logger = logging.getLogger(__name__)


def chat(
    model: ModelOption = None,
    revision: RevisionOption = None,
    threshold: ThresholdOption = None,
    backend: BackendOption = "auto",
    device: DeviceOption = None,
) -> None:
    """Tag turns as you type them.

    A line is the user's, unless it starts with another speaker, as in `agent: Shall I book it?`. An empty
    line starts a new conversation, and Ctrl-D ends.
    """
    from toda_hf.tasks.acts.tagger import Tagger

    tagger = Tagger(model, revision=revision, threshold=threshold, backend=backend, device=device)
    speakers = {speaker.casefold(): speaker for speaker in tagger.speakers}
    default = speakers.get(USER, tagger.speakers[0])
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        other = next((speaker for speaker in tagger.speakers if speaker != default), default)
        logger.info(
            "Type a turn, or `%s: ...` for the other side. An empty line starts afresh; Ctrl-D ends.", other
        )
    session = tagger.session()
    for line in sys.stdin:
        if not line.strip():
            session = tagger.session()
            continue
        name, colon, rest = (part.strip() for part in line.partition(":"))
        named = speakers.get(name.casefold()) or speakers.get(usual_role(name) or "")
        speaker, text = (named, rest) if colon and named else (default, line.strip())
        turn = session.add(speaker, text)
        acts = ", ".join(f"{act} {turn['scores'][act]:.2f}" for act in turn["acts"] or ())
        print(printable(f"{speaker}: {acts or '-'}"), flush=True)
