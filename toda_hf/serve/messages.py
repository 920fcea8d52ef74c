"""The requests and the replies, whose descriptions also make the OpenAPI page."""

from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, JsonValue, ValidationError

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.logs.formats.json_text import DECODER

NEW_SESSION = "new"
MAX_MEGABYTES = 4.0  # some 30,000 turns
MEGABYTE = 1_000_000
TOO_DEEP = "The request nests too deeply."
EXAMPLE: JsonValue = [
    {"speaker": "system", "text": "Shall I book it?"},
    {"speaker": "user", "text": "yes please"},
]
BOOKING: JsonValue = [{"speaker": "user", "text": "A table for Friday, please"}]
SLOTS: JsonValue = {"day": "The day of the booking"}

Names = str | list[str] | None
Warnings = Annotated[list[str], Field(description="What was guessed or passed over in reading the turns.")]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"turns": EXAMPLE}]})

    turns: list[Any] = Field(
        validation_alias=AliasChoices("turns", "messages"),
        description="Turns with a speaker and a text, chat messages, or conversations that hold either. "
        "They are one conversation unless an id tells several apart.",
    )
    format: str | None = Field(None, description="The kind of export, as for `toda tag --format`.")
    text_column: str | None = Field(None, description="The key with the messages.")
    speaker_column: str | None = Field(None, description="The key that says who speaks.")
    id_column: str | None = Field(None, description="The key that tells conversations apart.")
    time_column: str | None = Field(None, description="Order each conversation by this key.")
    user: Names = Field(None, description="The speakers who are the customer.")
    agent: Names = Field(None, description="The speakers who are the agent.")
    skip: Names = Field(None, description="The speakers whose messages are not turns.")

    @property
    def layout(self) -> dict[str, Any]:
        """The keys that were given to describe the turns, as `Tagger.tag` takes them."""
        return self.model_dump(include=set(_Request.model_fields) - {"turns"}, exclude_none=True)


class TurnsRequest(_Request):
    """Whole conversations, or the next turns of a live one."""

    session: str | None = Field(
        None,
        description=f'"{NEW_SESSION}" starts a live conversation. To go on with it, send the `session` of '
        "the latest reply with only the new turns.",
    )


class TrackRequest(TurnsRequest):
    """Conversations to track, whole or live."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"turns": BOOKING, "slots": SLOTS}]})

    slots: dict[str, Any] | list[Any] | None = Field(
        None,
        description="The slots to fill, in place of the server's: names with descriptions, a JSON Schema or "
        "tools. In a live conversation, send the same with every request.",
    )


class ReviewRequest(_Request):
    """Whole conversations to review."""

    reasons: dict[str, str] | None = Field(
        None,
        description="Your own reasons for contact, each with a description. Without them, the reasons are "
        "found among this request's conversations.",
    )


class TurnsReply(BaseModel):
    """The turns as they were sent, each with the model's keys added."""

    turns: list[Any]
    session: str | None = Field(None, description="For a live conversation: send it with the next turns.")
    outcome: str | None = Field(None, description="The likeliest outcome, were a live conversation to end.")
    outcome_scores: dict[str, float] | None = Field(None, description="The probability of each outcome.")
    warnings: Warnings = []


class ReviewReply(BaseModel):
    """A row for each conversation, as `toda review` writes it."""

    reviews: list[Row]
    warnings: Warnings = []


class Health(BaseModel):
    """The server is up, and its models can answer these routes."""

    status: str = "ok"
    version: str
    routes: list[str]


class Refusal(BaseModel):
    """What was wrong with the request, and how to mend it."""

    error: str


Request = TypeVar("Request", bound=_Request)


def decode(content: bytes | str) -> object:
    """Return the JSON of a request, or raise a `TodaError` that says where it is not JSON."""
    try:
        text = content if isinstance(content, str) else content.decode()
        return DECODER.decode(text.removeprefix("\ufeff"))
    except RecursionError:
        raise TodaError(TOO_DEEP) from None
    except ValueError as error:
        raise TodaError(f"The request is not JSON in UTF-8: {error}.") from None


def read_request(kind: type[Request], given: object) -> Request:
    """Return decoded JSON as a request of this kind. A bare list is its turns."""
    try:
        return kind.model_validate({"turns": given} if isinstance(given, list) else given)
    except ValidationError as error:
        problems = error.errors()
    if problems[0]["type"] in ("missing", "model_type") or not problems[0]["loc"]:
        raise TodaError('Send the turns, as in {"turns": [{"speaker": "user", "text": "Hello"}]}.')
    if unknown := [str(own["loc"][0])[:40] for own in problems if own["type"] == "extra_forbidden"]:
        hint = did_you_mean(unknown[0], set(kind.model_fields) - {unknown[0]}) or (
            f" It takes {', '.join(kind.model_fields)}. Put a conversation with keys of its own in a list."
        )
        raise TodaError(f"A request has no key {unknown[0]!r}.{hint}")
    if problems[0]["loc"][0] == "slots":
        raise TodaError('Send the slots themselves, as in {"slots": {"day": "The day of the booking"}}.')
    raise TodaError(f"In the request's {problems[0]['loc'][0]!r}: {problems[0]['msg'].lower()}.")
