"""What `Tagger` and `Tracker` share: the kinds of table that they take, and the trip to another process."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

from tqdm.auto import tqdm

from toda_hf.data.errors import TodaError
from toda_hf.data.rows import warn_of_gaps
from toda_hf.logs.detection.messages import ONLY_DIALOGUE
from toda_hf.logs.dialogues import has_labels, read_turns
from toda_hf.logs.frames import as_log, is_dataset, is_frame, with_tags
from toda_hf.logs.layout import make_layout
from toda_hf.logs.writing.annotated import check_free, tags_by_row
from toda_hf.models.tagging import TurnError


class Annotator:
    _columns: ClassVar[tuple[str, ...]]  # those that it adds

    def __init__(self, name: str, speakers: list[str], reads_labels: bool, **arguments: Any) -> None:
        self._speakers, self._reads_labels = speakers, reads_labels
        self._own_speakers = {speaker.casefold() for speaker in speakers}
        self._arguments = {"model": str(Path(name).resolve()) if Path(name).exists() else name} | arguments
        self._saved_at = max((file.stat().st_mtime for file in Path(name).glob("*.safetensors")), default=0)

    def __getstate__(self) -> tuple[dict[str, Any], float]:
        """Another process loads the model for itself. With the weights' age in here, `datasets.map` does not
        take the results of a model that has been trained again from its cache.
        """
        return self._arguments, self._saved_at

    def __setstate__(self, state: tuple[dict[str, Any], float]) -> None:
        own: Any = next(base for base in type(self).__mro__ if Annotator in base.__bases__)  # not a user's
        own.__init__(self, **state[0])

    @property
    def speakers(self) -> list[str]:
        """The names that a turn's `speaker` can have."""
        return list(self._speakers)

    def _start(self, turns: Any) -> tuple[Any, Callable[[], Iterator[int]]]:
        """The work on plain turns, which has a length and `results`, and what does it in counted steps."""
        raise NotImplementedError

    def _annotate(self, turns: Any, progress: bool, layout: dict[str, Any]) -> Any:
        is_table = is_frame(turns) or is_dataset(turns)
        if not is_table:
            if isinstance(turns, Iterable) and not isinstance(turns, str | Mapping):
                turns = list(turns)
            if not isinstance(turns, list) or (not layout and all(map(self._is_plain, turns))):
                return self._annotate_plain(turns, progress)
        log = as_log(turns, make_layout(layout))
        if not is_table and not log.is_nested:
            log.entries = [entry._replace(dialogue_id=ONLY_DIALOGUE) for entry in log.entries]
        check_free(log, self._columns)
        warn_of_gaps(log.rows)
        spoken = read_turns(log, self._speakers, self._reads_labels and has_labels(log)) if len(log) else []
        tags = tags_by_row(self._annotate_plain(spoken, progress), self._columns)
        return with_tags(turns, log, tags, self._columns)

    def _is_plain(self, turn: Any) -> bool:
        """Whether the turn is in toda's own form, or in none that the readers of logs could make out."""
        if not isinstance(turn, Mapping):
            return not isinstance(turn, list)
        return (
            "text" in turn
            and "speaker" in turn
            and (turn["speaker"] is None or str(turn["speaker"]).strip().casefold() in self._own_speakers)
        )

    def _annotate_plain(self, turns: Any, progress: bool) -> list[dict[str, Any]]:
        try:
            work, run = self._start(turns)
        except TurnError as error:
            raise TodaError(str(error)) from None
        if any(turn.get(self._columns[0]) is not None for turn in turns):
            warnings.warn(
                f"The turns have {self._columns[0]} already. In the result, the new ones take their place.",
                stacklevel=4,
            )
        warn_of_gaps(work.results)
        hidden = None if progress else True
        with tqdm(total=len(work), unit=" turns", delay=1, leave=False, disable=hidden) as bar:
            for count in run():
                bar.update(count)
        return work.results
