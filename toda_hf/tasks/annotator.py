"""What `Tagger` and `Tracker` share: the kinds of table that they take, and the trip to another process."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar, cast

from toda_hf.data.dialogue import Dialogue, Turn
from toda_hf.data.languages import sample_turns
from toda_hf.data.messages import read_messages
from toda_hf.data.results import named, results_by_row
from toda_hf.data.rows import warn_of_gaps
from toda_hf.logs.dialogues import read_dialogues
from toda_hf.logs.frames import as_log, is_dataset, is_frame, with_results
from toda_hf.logs.layout import make_layout
from toda_hf.logs.quotes import without_echoes, without_quote
from toda_hf.logs.writing.annotated import check_free
from toda_hf.runtime.languages import LanguageCheck
from toda_hf.runtime.streaming import Result

Memory = TypeVar("Memory")  # all that a model keeps of a live conversation


class Annotator(ABC, Generic[Result, Memory]):
    """A loaded model that gives a result for each turn of a dialogue.

    Args:
        model: The model's folder or Hub id, or the model itself.
        arguments: With `model`, these make the same annotator in another process.
    """

    columns: ClassVar[tuple[str, ...]]  # those that every model of the task adds

    def __init__(
        self, model: object, speakers: list[str], reads: tuple[str, ...], **arguments: object
    ) -> None:
        self._speakers, self._reads, self._saved_at = speakers, reads, 0.0
        if isinstance(model, str) and Path(model).exists():
            self._saved_at = max(
                (file.stat().st_mtime for file in Path(model).glob("*.safetensors")), default=0
            )
            model = str(Path(model).resolve())
        self._arguments = {"model": model} | arguments
        kind = "tagger" if "acts" in self.columns else "tracker"
        self.language_check = LanguageCheck(model, cast(str | None, arguments.get("revision")), kind)

    def __getstate__(self) -> tuple[dict[str, object], float]:
        # Another process loads the model for itself. With the weights' age in here, `datasets.map` does not
        # take the results of a model that has been trained again from its cache.
        return self._arguments, self._saved_at

    def __setstate__(self, state: tuple[dict[str, object], float]) -> None:
        own: Any = next(base for base in type(self).__mro__ if Annotator in base.__bases__)  # not a user's
        own.__init__(self, **state[0])

    @property
    def speakers(self) -> list[str]:
        """The names that a turn's `speaker` can have."""
        return list(self._speakers)

    @property
    def languages(self) -> list[str]:
        """What the model reads: codes such as `en`, or `multilingual`. It is empty if that is not known."""
        return list(self.language_check.languages)

    @property
    def reads(self) -> tuple[str, ...]:
        """What the model takes from a system turn beside its text: `labels`, `values` or neither."""
        return self._reads

    @property
    def counts_tools(self) -> bool:
        """Whether a result names turns by their `turn_id`, in which tool events count too."""
        return False

    def after_tools(self, memory: Memory | None, calls: int, results: int) -> Memory | None:
        """Return a live conversation's memory after so many tool calls and results."""
        return memory

    @property
    def arrow_types(self) -> Mapping[str, object]:
        """The Parquet types of the added columns, where their values alone do not settle them."""
        return {}

    @property
    def summary_header(self) -> tuple[str, ...]:
        """The titles of the cells that `summary` gives."""
        return self.columns[:1]

    @abstractmethod
    def summary(self, result: Result) -> tuple[str, ...]:
        """Return a turn's result as the cells of a table on a terminal."""

    @abstractmethod
    def annotate_dialogues(
        self, dialogues: Sequence[Dialogue], progress: Callable[[int], object] | None = None
    ) -> list[list[Result]]:
        """Return a result for each turn of each dialogue. `progress` is told how many more are done."""

    @abstractmethod
    def annotate_next(self, turn: Turn, memory: Memory | None) -> tuple[Result, Memory]:
        """Return the result for one more turn, and the memory to pass with the next. None starts afresh."""

    def preparing(self, dialogues: Sequence[Dialogue]) -> AbstractContextManager[object]:
        """Start on dialogues that will be annotated after the block, if other threads can do some of that."""
        return nullcontext()

    def annotate_with_bar(self, dialogues: Sequence[Dialogue], shown: bool = True) -> list[list[Result]]:
        """Annotate dialogues under a progress bar, which `shown` limits to a terminal."""
        from tqdm.auto import tqdm  # which imports asyncio, and commands need not wait for that

        turns, hidden = sum(len(dialogue.turns) for dialogue in dialogues), None if shown else True
        with tqdm(total=turns, unit=" turns", delay=1, leave=False, disable=hidden) as bar:
            return self.annotate_dialogues(dialogues, bar.update)

    def column_names(self, taken: Collection[str], prefix: str = "") -> dict[str, str]:
        """Return each key of a result with the column that it goes in, beside the columns that are taken."""
        return {column: prefix + column for column in self.columns}

    def _annotate(self, turns: Any, progress: bool, layout: dict[str, object]) -> Any:
        if not (is_frame(turns) or is_dataset(turns)):
            turns = (
                list(turns) if isinstance(turns, Iterable) and not isinstance(turns, str | Mapping) else turns
            )
            if not isinstance(turns, list) or (not layout and all(map(self._is_plain, turns))):
                return self._annotate_plain(turns, progress)
        log = as_log(turns, make_layout(layout), as_one_dialogue=isinstance(turns, list))
        check_free(log, self.columns)
        warn_of_gaps(log.rows)
        only_turns = not self.counts_tools
        dialogues = read_dialogues(log, self._speakers, self._reads, only_turns) if len(log) else []
        self.language_check(sample_turns(dialogues), in_python=True)
        results = results_by_row(dialogues, self.annotate_with_bar(dialogues, progress))
        return with_results(turns, log, results, self.column_names(log.columns))

    def _is_plain(self, turn: object) -> bool:
        """Return whether the turn is in toda's own form, or in none that a reader of logs could make out."""
        if not isinstance(turn, Mapping):
            return not isinstance(turn, list)
        speaker = turn.get("speaker", "")
        return "text" in turn and (
            speaker is None
            or speaker in self._speakers
            or str(speaker).strip().casefold() in map(str.casefold, self._speakers)
        )

    def _annotate_plain(self, turns: Any, progress: bool) -> list[dict[str, object]]:
        dialogues = [
            own.with_turns(
                without_echoes(without_quote(turn, turns[turn.row].get("text")) for turn in own.turns)
            )
            for own in read_messages(turns, self._speakers, self._reads)
        ]
        if any(turn.get(self.columns[0]) is not None for turn in turns):
            warnings.warn(
                f"The turns have {self.columns[0]} already. In the result, the new ones take their place.",
                stacklevel=4,
            )
        warn_of_gaps(turns)
        self.language_check(sample_turns(dialogues), in_python=True)
        results = results_by_row(dialogues, self.annotate_with_bar(dialogues, progress))
        names = self.column_names({key for turn in turns for key in turn})
        return [{**turn, **named(results.get(row, {}), names)} for row, turn in enumerate(turns)]
