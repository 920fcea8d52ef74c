"""The service over JSON Lines, for a program that runs `toda chat --json` as its child."""

from collections.abc import Iterator
from typing import TextIO

from cachetools import LRUCache

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.logs.formats.values import as_json
from toda_hf.serve.live import PortableSession, conversation_of
from toda_hf.serve.messages import MAX_MEGABYTES, MEGABYTE, TOO_DEEP, decode
from toda_hf.serve.service import ROUTES, TAG, Service

MAX_LINE_CHARACTERS = int(MAX_MEGABYTES * MEGABYTE)
MAX_CONVERSATIONS = 50_000  # beyond these, the one that has been silent longest is forgotten


def replies_to(lines: TextIO, service: Service) -> Iterator[str]:
    """Give a line of JSON for each line that is not empty, as soon as that line has been read.

    A line is a request as over HTTP, or a single turn. Single turns continue the conversation that their id
    names, and an empty line forgets all such conversations. A mistake gets an `error`, and changes nothing.
    """
    sessions: LRUCache[str, list[PortableSession]] = LRUCache(MAX_CONVERSATIONS)
    while line := lines.readline(MAX_LINE_CHARACTERS + 1):
        if len(line.removesuffix("\n")) > MAX_LINE_CHARACTERS:
            yield as_json({"error": f"The line is over the limit of {MAX_LINE_CHARACTERS:,} characters."})
            while line and not line.endswith("\n"):
                line = lines.readline(MAX_LINE_CHARACTERS)
        elif line.isspace():
            sessions.clear()
        else:
            try:
                reply = as_json(_reply_to(decode(line), service, sessions))
            except TodaError as error:
                reply = as_json({"error": str(error)})
            except RecursionError:
                reply = as_json({"error": TOO_DEEP})
            yield reply


def _reply_to(given: object, service: Service, sessions: LRUCache[str, list[PortableSession]]) -> Row:
    if not isinstance(given, dict):
        return service.answer(TAG, given)
    if given.keys() & {"turns", "messages"}:
        route = given.pop("route", TAG)
        if route not in ROUTES:
            raise TodaError(f"The route should be one of {', '.join(ROUTES)}.")
        return service.answer(route, given)
    conversation = conversation_of(given)
    *trackers, tagger = own = sessions.get(conversation) or service.new_sessions()
    for tracker in trackers:  # it reads more of a turn, so it refuses a faulty one before the tagger hears it
        given = tracker.add(given)
    turn = tagger.add(given)
    sessions[conversation] = own
    return tagger.outcome_keys | turn
