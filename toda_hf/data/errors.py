"""The one error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class TodaError(ValueError):
    """toda raises this `ValueError` for a mistake in the input. Its one line says where, and what to do.

    Example:
        ```python
        try:
            rows = review("export.csv")
        except TodaError as error:
            print(error)
        ```
    """


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the nearest choice, with a leading space, or nothing."""
    nearest = get_close_matches(word, list(choices), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def first_line(error: BaseException) -> str:
    """Return the gist of a library's error, to quote in one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
