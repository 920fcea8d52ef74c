"""Shares work among the processes that `accelerate launch` started."""

import warnings
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import gather_object

Work = TypeVar("Work")
Done = TypeVar("Done")


class Processes:
    """This process's place among the others, and the device that it should use."""

    def __init__(self, device: str | None) -> None:
        self._state = PartialState(cpu=device == "cpu" or not torch.cuda.is_available())
        self.device = "cpu" if self._state.device.type == "cpu" else str(self._state.device)
        self.is_main = self._state.is_main_process
        if not self.is_main:
            warnings.simplefilter("ignore")  # the main process gives the same ones

    def map(self, function: Callable[[Work], Done], items: Iterable[Work]) -> Generator[Done, None, None]:
        """Give all results in order, having worked out this process's share. All must pass the same items."""
        remaining, own = iter(items), self._state.process_index
        while round_ := list(islice(remaining, self._state.num_processes)):
            yield from gather_object([function(item) for item in round_[own : own + 1]])
