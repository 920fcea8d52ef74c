"""Serves training examples in an order that is the same in every process, and after a resume."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from accelerate.data_loader import SeedableRandomSampler
from torch.utils.data import Dataset, Sampler

FILLER = -1  # the index of an example that teaches nothing
BATCHES_SORTED_TOGETHER = 50
# For a user's own data, which comes without a recipe.
LABELLED_TURNS_PER_BATCH = 16
TURNS_TO_READ = 6_000  # over all epochs, unless that would be too few or too many
MIN_EPOCHS = 3

Example = TypeVar("Example")


def epochs_for(turns: int, most: int) -> int:
    """Return how many times to go through a user's own turns: the fewer they are, the more often."""
    return min(max(round(TURNS_TO_READ / turns), MIN_EPOCHS), most)


class EpochDataset(Dataset[Example]):
    """Examples that are changed afresh in each epoch.

    Args:
        examples: The examples as they are before any noise.
        filler: An example that teaches nothing, to fill up an epoch's last batch.
        change: Adds noise to an example, from a generator that is seeded by the epoch and the example.
        seed: Seeds that noise.
        length_of: If given, a batch holds examples of like length, and so little padding.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        filler: Example,
        change: Callable[[Example, random.Random], Example] | None = None,
        seed: int = 0,
        length_of: Callable[[Example], int] | None = None,
    ) -> None:
        self.examples = examples
        self.filler = filler
        self.change = change
        self.seed = seed
        self.lengths = list(map(length_of, examples)) if length_of else None
        self.epoch = 0

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> Example:
        if index == FILLER:
            return self.filler
        if self.change is None:
            return self.examples[index]
        return self.change(self.examples[index], random.Random(f"{self.seed}/{self.epoch}/{index}"))


class FilledSampler(Sampler[int]):
    """The order that a single process draws, with the last batch filled up by examples that weigh nothing.

    Left alone, accelerate fills it with the epoch's first examples, which then count twice.
    """

    def __init__(self, dataset: EpochDataset, total_batch_size: int, seed: int | None) -> None:
        self._dataset = dataset
        self._order = SeedableRandomSampler(dataset, data_seed=seed)
        self._batch_size = total_batch_size
        self._fillers = -len(dataset) % total_batch_size

    def __len__(self) -> int:
        return len(self._order) + self._fillers

    def __iter__(self) -> Iterator[int]:
        # After a resume in mid-epoch, the sampler is wrapped too deeply for Trainer to tell it the epoch.
        self._order.set_epoch(self._dataset.epoch)
        order = [*self._order, *[FILLER] * self._fillers]
        yield from self._by_length(order, self._dataset.lengths) if self._dataset.lengths else order

    def _by_length(self, order: list[int], lengths: list[int]) -> Iterator[int]:
        size = self._batch_size
        for start in range(0, len(order), size * BATCHES_SORTED_TOGETHER):
            run = order[start : start + size * BATCHES_SORTED_TOGETHER]
            run.sort(key=lambda index: 0 if index == FILLER else lengths[index])
            batches = [run[at : at + size] for at in range(0, len(run), size)]
            random.Random(f"{order[start]}/{self._dataset.epoch}").shuffle(batches)
            yield from (index for batch in batches for index in batch)
