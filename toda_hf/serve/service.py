"""Answers a request to tag, review or track, whether it came over HTTP or as a line of JSON."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.data.messages import as_messages
from toda_hf.review import can_review, review
from toda_hf.serve.batching import BatchingTagger
from toda_hf.serve.live import LiveModel, PortableSession, conversation_of
from toda_hf.serve.messages import (
    NEW_SESSION,
    TOO_DEEP,
    ReviewRequest,
    TrackRequest,
    TurnsRequest,
    read_request,
)
from toda_hf.serve.tracking import RequestTracker, Trackers
from toda_hf.tasks.acts.tagger import Tagger
from toda_hf.tasks.states.tracker import Tracker

TAG, REVIEW, TRACK = ROUTES = ("tag", "review", "track")
MAX_WARNINGS = 30
NO_TRACKER = "Say what to track: send `slots`, or start toda with --slots or --tracker."

_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


class UnavailableError(TodaError):
    """The request may be right, but no model that was loaded can answer it."""


class Service:
    """Answers requests with these models. It keeps nothing between requests, and threads can share it."""

    def __init__(self, tagger: Tagger, tracker: Tracker | None = None) -> None:
        self.tagger, self.tracker = tagger, tracker
        self._batching = BatchingTagger(tagger)
        tagger.language_check.is_serving = True
        self._live_tagger, self._trackers = LiveModel(tagger), Trackers(tracker)

    def new_sessions(self) -> list[PortableSession]:
        """Start a live conversation with the server's own tracker, if it has one, and with the tagger."""
        own = self._trackers.own
        return [*([PortableSession(own[1])] if own else []), PortableSession(self._live_tagger)]

    @property
    def routes(self) -> list[str]:
        """The routes that these models can answer."""
        return [TAG, *[REVIEW] * can_review(self.tagger), TRACK]

    def answer(self, route: str, request: object) -> Row:
        """Return the reply to a request's decoded JSON, or raise a `TodaError` that says what is wrong."""
        found: list[str] = []
        token = _warnings.set(found)
        try:
            reply = self._answer(route, request)
        except RecursionError:
            raise TodaError(TOO_DEEP) from None
        finally:
            _warnings.reset(token)
        return reply | {"warnings": found[:MAX_WARNINGS]}

    def _answer(self, route: str, given: object) -> Row:
        if route == REVIEW:
            return self._review(read_request(ReviewRequest, given))
        if route == TRACK:
            return self._track(read_request(TrackRequest, given))
        request = read_request(TurnsRequest, given)
        if request.session is not None:
            return _go_on(self._live_tagger, request)
        return {"turns": self._batching.tag(request.turns, **request.layout)}

    def _track(self, request: TrackRequest) -> Row:
        tracker: Tracker | RequestTracker
        if request.slots is not None:
            tracker, live = self._trackers.for_slots(request.slots)
            tracker.check_size(len(request.turns))
        elif self._trackers.own:
            tracker, live = self._trackers.own
        else:
            raise UnavailableError(NO_TRACKER)
        if request.session is not None:
            return _go_on(live, request)
        return {"turns": tracker.track(request.turns, **request.layout)}

    def _review(self, request: ReviewRequest) -> Row:
        if REVIEW not in self.routes:
            raise UnavailableError("This model tags acts only, and a review needs signals and outcomes.")
        return {
            "reviews": review(request.turns, model=self.tagger, reasons=request.reasons, **request.layout)
        }


def _go_on(model: LiveModel, request: TurnsRequest) -> Row:
    session = PortableSession(model, None if request.session == NEW_SESSION else request.session)
    if request.layout:
        raise TodaError(
            f"A live conversation takes no {next(iter(request.layout))!r}. "
            "Give each turn a 'speaker', user or agent, and a 'text'."
        )
    messages = as_messages(request.turns)
    if len(set(map(conversation_of, messages)) - {""}) > 1:
        raise TodaError("A session is one conversation, and these turns have several ids. Send them apart.")
    turns = [session.add(message) for message in messages]
    return {"turns": turns, "session": session.as_text(), **session.outcome_keys}


@contextmanager
def warnings_in_replies() -> Iterator[None]:
    """Put each warning about a request in its reply. Others are shown as before.

    Python's hook for warnings belongs to the whole process, so enter this once, around all requests.
    """
    show_as_before = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *details: Any) -> None:
        found = _warnings.get()
        if found is None or category is not UserWarning:
            show_as_before(message, category, *details)
        else:
            found.append(str(message))

    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield
