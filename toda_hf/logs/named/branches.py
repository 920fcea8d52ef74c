"""Follows one branch of a chat in which messages were edited or answers regenerated."""

from collections.abc import Mapping

ABANDONED = "message(s) that were edited or regenerated away"


def branch_to(leaf: str, parents: Mapping[str, str | None]) -> list[str]:
    """Return the ids of the messages from the first one to the leaf, given each message's parent."""
    branch: dict[str, None] = {}
    node: str | None = leaf
    while node is not None and node in parents:
        if node in branch:
            raise ValueError(f"the message {node[:40]!r} comes after itself")
        branch[node], node = None, parents[node]
    return list(reversed(branch))
