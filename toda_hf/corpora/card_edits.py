"""Carries a user's edits of a dataset's card over to the card that a later run writes."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

import yaml

from toda_hf.corpora.card import Header, parse_header

BUILD_LINE = re.compile(r"(?m)^(\s*description: Build) [0-9a-f]{16}$")


def with_edits(old: str, edited: str, new: str) -> str | None:
    """Return `new` with the changes that turned `old` into `edited`.

    Return None if those changes would break the header. Where the user and toda changed the same line
    of the text, both versions stay.
    """
    # The digests are toda's alone, so a difference in them is no edit.
    base, users = (BUILD_LINE.sub(r"\1", text).splitlines() for text in (old, edited))
    if base == users:
        return new
    merged = "\n".join(_merge(base, users, new.splitlines())) + "\n"
    try:
        headers = [parse_header(text) for text in (old, edited, new, merged)]
        return merged if _is_sound(*headers) else None
    except (ValueError, KeyError, TypeError, yaml.YAMLError):
        return None


def _changes(base: list[str], other: list[str]) -> list[tuple[int, int, list[str]]]:
    """Return each stretch of `base` that `other` changes, as its start, its end and its new lines."""
    steps = SequenceMatcher(None, base, other, autojunk=False).get_opcodes()
    return [(start, end, other[first:last]) for kind, start, end, first, last in steps if kind != "equal"]


def _merge(base: list[str], users: list[str], todas: list[str]) -> Iterator[str]:
    edits, updates = _changes(base, users), _changes(base, todas)
    cut = {at for start, end, _ in edits for at in range(start, end)}
    filled = [at for at, line in enumerate(base) if line.strip()]

    def is_in_cut_passage(start: int, end: int) -> bool:
        before, after = [at for at in filled if at < start], [at for at in filled if at >= end]
        return cut.issuperset(before[-1:] + after[:1])

    added: list[list[str]] = [[] for _ in range(len(base) + 1)]
    for start, end, lines in updates:
        added[end] += [] if is_in_cut_passage(start, end) else lines
    for _, end, lines in edits:
        added[end] += lines
    gone = cut | {at for start, end, _ in updates for at in range(start, end)}
    for at, lines in enumerate(added):
        yield from lines
        yield from [] if at in gone else base[at : at + 1]


def _is_sound(old: Header, edited: Header, new: Header, merged: Header) -> bool:
    """Return whether the merged header has all that toda needs, and the user's own configs unharmed."""
    before, users, todas, after = (
        {config["config_name"]: config for config in header["configs"]}
        for header in (old, edited, new, merged)
    )
    return (
        all(merged.get(key) == value for key, value in new.items() if key.startswith("toda_"))
        and all(
            after[name][key] == todas[name][key] for name in todas for key in ("description", "data_files")
        )
        and all(after[name] == users[name] for name in users.keys() - before.keys())
    )
