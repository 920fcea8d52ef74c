"""The service over HTTP, as an ASGI application."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import TYPE_CHECKING, Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from toda_hf import __version__
from toda_hf.data.errors import TodaError
from toda_hf.logs.formats.values import as_json
from toda_hf.serve.messages import (
    MAX_MEGABYTES,
    MEGABYTE,
    TOO_DEEP,
    Health,
    Refusal,
    ReviewReply,
    ReviewRequest,
    TrackRequest,
    TurnsReply,
    TurnsRequest,
    decode,
)
from toda_hf.serve.service import REVIEW, TAG, TRACK, Service, UnavailableError, warnings_in_replies
from toda_hf.tasks.acts.tagger import Tagger

if TYPE_CHECKING:
    from toda_hf.tasks.states.tracker import Tracker

# Small requests are let in together, to be tagged in one batch. A large one already uses every core, so more
# of those at once would only take memory.
SMALL_BYTES = 100_000
SMALL_AT_ONCE, LARGE_AT_ONCE = 64, 2
JSON = "application/json"

ENDPOINTS: dict[str, tuple[str, type[BaseModel], type[BaseModel]]] = {
    TAG: ("Give each turn its acts and signals", TurnsRequest, TurnsReply),
    REVIEW: ("Say why each customer came, and how it ended", ReviewRequest, ReviewReply),
    TRACK: ("Give each of the user's turns the dialogue state after it", TrackRequest, TurnsReply),
}
REFUSALS = {
    HTTPStatus.BAD_REQUEST: "The request has a mistake.",
    HTTPStatus.UNAUTHORIZED: "The server has a token, and the request lacks it.",
    HTTPStatus.NOT_FOUND: "The server has no model for this route.",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "The request is over the server's limit.",
}


def create_app(
    tagger: Tagger,
    tracker: "Tracker | None" = None,
    *,
    token: str | None = None,
    max_megabytes: float = MAX_MEGABYTES,
) -> FastAPI:
    """Return the application that `toda serve` runs, for any ASGI server.

    Args:
        tagger: Answers `/tag` and, if it has signals and outcomes, `/review`.
        tracker: Answers `/track`. Without one, the ready tracker answers requests that bring `slots`.
        token: What a request must send as `Authorization: Bearer TOKEN`. `/health` and the docs stay open.
        max_megabytes: The size from which a request is refused.

    Example:
        ```python
        app = create_app(Tagger())  # in my_module.py, for `uvicorn my_module:app --workers 4`
        ```
    """
    check_settings(token, max_megabytes)
    service = Service(tagger, tracker)
    small, large = CapacityLimiter(SMALL_AT_ONCE), CapacityLimiter(LARGE_AT_ONCE)
    app = FastAPI(
        title="toda",
        version=__version__,
        summary="Dialogue acts, signals, outcomes and states for task-oriented conversations.",
        lifespan=_lifespan,
        redoc_url=None,
        exception_handlers={HTTPException: _refuse},
    )

    def add_endpoint(route: str, summary: str, asks: type[BaseModel], gives: type[BaseModel]) -> None:
        # FastAPI would read and parse a declared body before it looks at the token, and on the event loop.
        async def endpoint(request: Request) -> Response:
            content = await _body_of(request, max_megabytes)
            limiter = small if len(content) <= SMALL_BYTES else large
            reply = await to_thread.run_sync(_reply_to, service, route, content, limiter=limiter)
            return Response(reply, media_type=JSON)

        body = {"required": True, "content": {JSON: {"schema": asks.model_json_schema()}}}
        app.post(
            f"/{route}",
            name=route,
            operation_id=route,
            summary=summary,
            response_model=gives,
            responses={
                int(status): {"model": Refusal, "description": why} for status, why in REFUSALS.items()
            },
            dependencies=[] if token is None else [Depends(_TokenCheck(token))],
            openapi_extra={"requestBody": body},
        )(endpoint)

    for route, description in ENDPOINTS.items():
        add_endpoint(route, *description)

    @app.get("/health", operation_id="health", summary="Say that the server is up, and what it can answer")
    async def health() -> Health:
        return Health(version=__version__, routes=[f"/{route}" for route in service.routes])

    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("docs")

    return app


def check_settings(token: str | None, max_megabytes: float) -> None:
    """Raise a `TodaError` for a token that no client could send, or a limit that no request could keep."""
    if token is not None and not (token and all("!" <= character <= "~" for character in token)):
        raise TodaError("The token should be ASCII letters, digits or punctuation, and cannot be empty.")
    if not max_megabytes > 0:
        raise TodaError(f"The limit on a request should be above 0 megabytes, not {max_megabytes:g}.")


class _TokenCheck:
    def __init__(self, token: str) -> None:
        self._token = token.encode()

    async def __call__(
        self, given: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
    ) -> None:
        if not (given and secrets.compare_digest(given.credentials.encode(), self._token)):
            message = "Send this server's token in the header `Authorization: Bearer TOKEN`."
            raise HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[None]:
    with warnings_in_replies():
        yield


async def _body_of(request: Request, max_megabytes: float) -> bytes:
    """Read a body, and refuse it as soon as its header or its chunks show that it is too large."""
    limit = max_megabytes * MEGABYTE
    too_large = HTTPException(
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
        f"The request is over the limit of {max_megabytes:g} MB. Send fewer conversations at once, or start "
        "the server with a higher --max-megabytes.",
    )
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    content = bytearray()
    try:
        async for chunk in request.stream():
            content += chunk
            if len(content) > limit:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(HTTPStatus.BAD_REQUEST, "The request stopped half-way.") from None
    return bytes(content)


def _reply_to(service: Service, route: str, content: bytes) -> str:
    try:
        return as_json(service.answer(route, decode(content)))
    except UnavailableError as error:
        raise HTTPException(HTTPStatus.NOT_FOUND, str(error)) from None
    except TodaError as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, str(error)) from None
    except RecursionError:
        raise HTTPException(HTTPStatus.BAD_REQUEST, TOO_DEEP) from None


async def _refuse(_: Request, error: HTTPException) -> Response:
    return Response(as_json({"error": error.detail}), error.status_code, error.headers, JSON)
