"""Tags, reviews and tracks conversations for other programs, over HTTP or over JSON Lines.

`service` answers a request whichever way it came. Only `app` and `server` need the extra `serve`.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toda_hf.serve.app import create_app

__all__ = ["create_app"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from toda_hf.serve.app import create_app

    return create_app
