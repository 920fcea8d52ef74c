"""Cuts what somebody said down to what fits in a table's cell."""

MAX_CHARACTERS = 300


def excerpt(text: str) -> str:
    """Return the text on one line, and end it with an ellipsis if it is too long."""
    line = " ".join(text.split())
    return line if len(line) <= MAX_CHARACTERS else line[: MAX_CHARACTERS - 1].rstrip() + "…"
