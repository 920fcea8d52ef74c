"""Items that are made afresh for each pass, so that none has to be kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Replay(Generic[Item]):
    """An iterable that calls `make` for each pass, where a generator would be spent after the first."""

    make: Callable[[], Iterator[Item]]

    def __iter__(self) -> Iterator[Item]:
        return self.make()
