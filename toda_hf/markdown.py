"""Makes users' words and paths safe to show in the Markdown of a card or a table."""

import re
from pathlib import Path


def as_text(text: str) -> str:
    """Return the text on one line, escaped so that Markdown shows it as typed and makes no link or tag."""
    return re.sub(
        r"[^\w ,.()'/-]|\b_|_\b|\.(?=[a-z])", lambda match: f"&#{ord(match[0])};", " ".join(text.split())
    )


def short_place(place: str) -> str:
    """Return only the last part of an absolute path, so that a card does not reveal its author's folders."""
    return Path(place).name if Path(place).is_absolute() else place
