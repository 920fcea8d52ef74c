"""`Tagger`: dialogue acts for the turns of a conversation."""

from collections.abc import Callable, Iterator
from functools import partial
from os import PathLike, fspath
from typing import Any

from toda_hf.data.errors import TodaError
from toda_hf.logs.writing.annotated import TAG_COLUMNS
from toda_hf.models.tagging import Tagging
from toda_hf.runtime.runners import AUTO, BUNDLED, load_runner, locate
from toda_hf.tasks.annotator import Annotator
from toda_hf.tasks.session import Session

CACHE_SIZE = 20_000  # about 35 MB of the bundled model's vectors


class Tagger(Annotator):
    """Tags turns with dialogue acts.

    Args:
        model: A folder or a Hub id. The default is the bundled model, which needs no network.
        revision: A branch, tag or commit of the Hub repository. None of the repository's code is run.
        threshold: The score from which a label is given, in place of the model's own.
        backend: `onnx` (8-bit, on the CPU), `onnx-fp32` or `torch`. `auto` takes torch for a GPU. On a CPU it
            takes `onnx` for the bundled model, and `onnx-fp32` for any other that ONNX Runtime can run.
        device: Such as `cpu` or `cuda:1`. The default is a GPU if there is one.
        cache_size: How many recent texts ONNX Runtime need not encode again. 0 encodes every turn.
    """

    _columns = TAG_COLUMNS

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        revision: str | None = None,
        threshold: float | None = None,
        backend: str = AUTO,
        device: str | None = None,
        cache_size: int = CACHE_SIZE,
    ) -> None:
        if threshold is not None and not 0 < threshold <= 1:
            raise TodaError(f"The threshold should be above 0 and at most 1, not {threshold}.")
        if cache_size < 0:
            raise TodaError(f"cache_size should be 0 or more, not {cache_size}.")
        device = None if device in (None, AUTO) else str(device)
        name = locate(BUNDLED if model is None else fspath(model), revision)
        self._runner = load_runner(name, revision, backend, device, cache_size)
        self._config = self._runner.config
        super().__init__(
            name,
            self._config.speakers,
            self._config.reads_system_acts,
            revision=revision,
            threshold=threshold,
            backend=backend,
            device=device,
            cache_size=cache_size,
        )
        if threshold is not None:
            if self._config.is_single_label:
                raise TodaError(
                    "This model gives each turn its one likeliest label, so it takes no threshold."
                )
            self._config.threshold = float(threshold)

    @property
    def labels(self) -> list[str]:
        """The model's labels, in the order of `acts` and `scores`."""
        return self._config.labels

    @property
    def speaker_labels(self) -> dict[str, list[str]]:
        """The labels that each speaker can be given."""
        return self._config.speaker_labels or {}

    @property
    def reads_system_acts(self) -> bool:
        """Whether the model (U-DAT) takes a system turn's `labels`, if given, in place of its own guess."""
        return self._config.reads_system_acts

    @property
    def threshold(self) -> float | None:
        """The score from which a label is given, or None if each turn gets exactly one."""
        return None if self._config.is_single_label else self._config.threshold

    def tag(self, turns: Any, *, progress: bool = False, **layout: Any) -> Any:
        """Give a copy of the turns, with each one's `acts` and the `scores` of all labels.

        A turn has a `speaker` and a `text`, and its tags depend only on it and the earlier turns of its
        dialogue. A list is one dialogue, in order, unless a `dialogue_id` tells several apart. The `acts`
        and `scores` are None for a row that is not a turn, and for a speaker that the model does not tag.

        Args:
            turns: A list of dicts, a pandas frame or a `datasets.Dataset`; the result is of the same kind.
                Columns, speakers and nested messages are read as `toda tag` reads them.
            progress: Show a progress bar on standard error, if that is a terminal.
            layout: The flags of `toda tag` that describe a log, as in `text_column="said", user="Kim"`.
        """
        return self._annotate(turns, progress, layout)

    def session(self) -> Session:
        """Start a live conversation, whose turns are tagged one by one as they are added."""
        return Session(self._runner)

    def _start(self, turns: Any) -> tuple[Any, Callable[[], Iterator[int]]]:
        tagging = Tagging(turns, self._config)
        return tagging, partial(tagging.run, self._runner.logits_of)
