"""Live tagging: one conversation, a turn at a time."""

from threading import Lock
from typing import Any

from toda_hf.data.errors import TodaError
from toda_hf.logs.detection.names import NOTICE, usual_role
from toda_hf.models.decoding import decode_turns
from toda_hf.models.tagging import TurnError, check_turn
from toda_hf.runtime.runners import Runner


class Session:
    """A conversation in progress, made by `Tagger.session`.

    It keeps a small state and none of the turns, so the last turn costs what the first did. Sessions share
    only the model's weights, and any thread may use any of them.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._state: Any = None
        self._lock = Lock()

    def add(self, speaker: str, text: str) -> dict[str, Any]:
        """The turn with its `acts` and `scores`, as `Tagger.tag` gives it for the conversation so far.

        Args:
            speaker: `user` or `system`, or a usual name for either, such as `customer` or `assistant`.
        """
        config, turn = self._runner.config, {"speaker": speaker, "text": text}
        own = own_speaker(turn, config.speakers)
        if own is None:
            return turn | {"acts": None, "scores": None}
        with self._lock:
            logits, self._state = self._runner.next_logits(turn | {"speaker": own}, self._state)
        return turn | decode_turns(logits, [own], config)[0]


def own_speaker(turn: dict[str, Any], speakers: list[str]) -> str | None:
    """The model's name for a live turn's speaker, or None if the turn is blank or a notice."""
    role = usual_role(str(turn["speaker"]))
    try:
        known = turn | {"speaker": role} if role in speakers else turn
        return None if role == NOTICE else check_turn(known, speakers, "the turn")
    except TurnError as error:
        raise TodaError(str(error)) from None
