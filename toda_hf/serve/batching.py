"""Tags the conversations of requests that arrive together in one batch, which is faster than one by one."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from queue import SimpleQueue
from typing import Any

from toda_hf.data.dialogue import Dialogue, Row, Turn
from toda_hf.models.decoding import Tag
from toda_hf.tasks.acts.tagger import Tagger
from toda_hf.tasks.annotator import Annotator

MAX_JOINING_ENTRIES = 200  # a longer request is a batch by itself, and must not hold up the short ones


class BatchingTagger(Annotator[Tag, object]):
    """A `Tagger` for many threads. While one batch runs, the calls that come in make up the next.

    No call waits for company: one that finds the model idle starts at once.
    """

    columns = Tagger.columns

    def __init__(self, tagger: Tagger) -> None:
        super().__init__(None, tagger.speakers, tagger.reads)
        self._tagger, self.language_check = tagger, tagger.language_check
        self._waiting: SimpleQueue[tuple[Sequence[Dialogue], Future[list[list[Tag]]]]] = SimpleQueue()
        self._worker = ThreadPoolExecutor(1)

    def tag(self, turns: list[Any], **layout: object) -> list[Row]:
        """Return the turns with their tags, as `Tagger.tag` does, in a batch with other requests' turns."""
        return self._annotate(turns, False, layout)

    def annotate_dialogues(
        self, dialogues: Sequence[Dialogue], progress: Callable[[int], object] | None = None
    ) -> list[list[Tag]]:
        if sum(len(dialogue.entries) for dialogue in dialogues) > MAX_JOINING_ENTRIES:
            return self._tagger.annotate_dialogues(dialogues)
        tags: Future[list[list[Tag]]] = Future()
        self._waiting.put((dialogues, tags))
        self._worker.submit(self._tag_all_waiting)
        return tags.result()

    def _tag_all_waiting(self) -> None:
        calls = [self._waiting.get() for _ in range(self._waiting.qsize())]
        try:
            found = iter(
                self._tagger.annotate_dialogues([own for dialogues, _ in calls for own in dialogues])
            )
        except Exception:  # each caller gets the error, if any, of its own conversations
            for dialogues, tags in calls:
                self._tag_alone(dialogues, tags)
        else:
            for dialogues, tags in calls:
                tags.set_result(list(islice(found, len(dialogues))))

    def _tag_alone(self, dialogues: Sequence[Dialogue], tags: Future[list[list[Tag]]]) -> None:
        try:
            tags.set_result(self._tagger.annotate_dialogues(dialogues))
        except Exception as error:
            tags.set_exception(error)

    def annotate_next(self, turn: Turn, memory: object) -> tuple[Tag, object]:
        return self._tagger.annotate_next(turn, memory)

    def column_names(self, taken: Collection[str], prefix: str = "") -> dict[str, str]:
        return self._tagger.column_names(taken, prefix)

    def summary(self, result: Tag) -> tuple[str, ...]:
        return self._tagger.summary(result)
