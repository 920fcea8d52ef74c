"""Reaches into JSON by dotted paths, so that a format can keep a vendor's layout as data."""

from collections.abc import Iterator
from typing import Any


def each(node: object, path: str) -> Iterator[Any]:
    """Give every value at a path, going through any list on the way or at its end.

    Args:
        node: Any JSON value.
        path: Keys with dots between them. A key that is missing gives nothing.

    Example:
        ```python
        list(each({"audits": [{"events": [1, 2]}, {"events": [3]}, {}]}, "audits.events"))  # [1, 2, 3]
        ```
    """
    if isinstance(node, list):
        for item in node:
            yield from each(item, path)
    elif not path and node is not None:
        yield node
    elif isinstance(node, dict):
        key, _, rest = path.partition(".")
        yield from each(node.get(key), rest)


def pick(node: object, *paths: str) -> Any:
    """Return the value at the first of the paths that has one, or None. Zero and false are values.

    Args:
        node: Any JSON value.
        paths: The paths to try, each of which is keys with dots between them.

    Example:
        ```python
        pick({"from": {"name": "", "role": 0}}, "from.name", "from.role")  # 0
        ```
    """
    for path in paths:
        value = node
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None and value != "":
            return value
    return None
