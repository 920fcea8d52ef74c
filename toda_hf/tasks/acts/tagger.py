"""`Tagger`: dialogue acts and signals for the turns of a conversation."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

import numpy as np

from toda_hf.data.dialogue import Dialogue, Row, Turn
from toda_hf.data.errors import TodaError
from toda_hf.logs.dialogues import LABELS
from toda_hf.models.decoding import Tag, decode_turns, signal_columns
from toda_hf.models.pieces import join_pieces, pieces_of
from toda_hf.models.tagging import tag_dialogues
from toda_hf.ready_models import BUNDLED, locate
from toda_hf.runtime.runners import AUTO, load_runner
from toda_hf.tasks.annotator import Annotator
from toda_hf.tasks.session import LiveConversation

if TYPE_CHECKING:
    from toda_hf.models.modeling_tagger import TaggerModel

CACHE_SIZE = 20_000  # about 35 MB of the bundled model's vectors


class Tagger(Annotator[Tag, object]):
    """Tags turns with dialogue acts and, if the model has them, with signals.

    Args:
        model: A folder, a Hub id, a model in memory, or one of the ready models `fast` and `multilingual`.
            The default is the bundled model, which needs no network.
        revision: A branch, tag or commit of the Hub repository. None of the repository's code is run.
        threshold: The score from which a label is given, in place of the model's own.
        backend: `onnx` (8-bit, on the CPU), `onnx-fp32` or `torch`. `auto` takes torch for a GPU. On a CPU it
            takes `onnx` for toda's own models, and `onnx-fp32` for any other that ONNX Runtime can run.
        device: Such as `cpu` or `cuda:1`. The default is a GPU if there is one.
        cache_size: How many recent texts ONNX Runtime need not encode again. 0 encodes every turn.

    Example:
        ```python
        turns = [{"speaker": "system", "text": "Shall I book it?"}, {"speaker": "user", "text": "yes please"}]
        [turn["acts"] for turn in Tagger().tag(turns)]  # [["sys-expl-confirm"], ["affirm"]]
        ```
    """

    columns = ("acts", "scores")

    def __init__(
        self,
        model: "str | PathLike[str] | TaggerModel | None" = None,
        *,
        revision: str | None = None,
        threshold: float | None = None,
        backend: str = AUTO,
        device: str | None = None,
        cache_size: int = CACHE_SIZE,
    ) -> None:
        if cache_size < 0:
            raise TodaError(f"cache_size should be 0 or more, not {cache_size}.")
        device = None if device in (None, AUTO) else str(device)
        model = BUNDLED if model is None else model
        source = locate(fspath(model), revision) if isinstance(model, str | PathLike) else model
        self._runner = load_runner(source, revision, backend, device, cache_size, threshold)
        self._config = self._runner.config
        super().__init__(
            source,
            self._config.speakers,
            (LABELS,) * self._config.reads_system_acts,
            revision=revision,
            threshold=threshold,
            backend=backend,
            device=device,
            cache_size=cache_size,
        )

    @property
    def labels(self) -> list[str]:
        """The model's labels, in the order of `acts` and `scores`."""
        return self._config.labels

    @property
    def speaker_labels(self) -> dict[str, list[str]]:
        """The labels that each speaker can be given."""
        return self._config.speaker_labels or {}

    @property
    def signals(self) -> list[str]:
        """The model's signals, in the order of `signals` and `signal_scores`. A model may have none."""
        return list(self._config.signals)

    @property
    def outcomes(self) -> list[str]:
        """The outcomes that the model can tell apart. A model may have none."""
        return list(self._config.outcomes)

    @property
    def reads_system_acts(self) -> bool:
        """Whether the model (U-DAT) takes a system turn's `labels`, if given, in place of its own guess."""
        return self._config.reads_system_acts

    @property
    def threshold(self) -> float | None:
        """The score from which a label is given, or None if each turn gets exactly one."""
        return None if self._config.is_single_label else self._config.threshold

    def tag(self, turns: Any, *, progress: bool = False, **layout: object) -> Any:
        """Return a copy of the turns, with each one's `acts` and the `scores` of all labels.

        A turn has a `speaker` and a `text`, and its tags depend only on it and the earlier turns of its
        dialogue. A list is one dialogue, in order, unless an id column tells several apart. The `acts`
        and `scores` are None for a row that is not a turn, and for a speaker that the model does not tag.

        A model with signals adds `signals` and `signal_scores`. Where the turns have such a key of their
        own, it stays, and the new ones are `toda_signals` and `toda_signal_scores`.

        Args:
            turns: A list of dicts, a pandas frame or a `datasets.Dataset`; the result is of the same kind.
                Columns, speakers and nested messages are read as `toda tag` reads them.
            progress: Show a progress bar on standard error, if that is a terminal.
            layout: The flags of `toda tag` that describe a log, as in `text_column="said", user="Kim"`.

        Example:
            ```python
            (turn,) = Tagger().tag([{"speaker": "user", "text": "My parcel never came."}])
            turn["acts"], turn["signals"]  # ["inform"], ["problem"]
            ```
        """
        return self._annotate(turns, progress, layout)

    def session(self) -> "Session":
        """Start a live conversation, whose turns are tagged one by one as they are added."""
        return Session(self)

    def annotate_dialogues(
        self, dialogues: Sequence[Dialogue], progress: Callable[[int], object] | None = None
    ) -> list[list[Tag]]:
        return tag_dialogues(dialogues, self._config, self._runner.logits_of, progress)

    def preparing(self, dialogues: Sequence[Dialogue]) -> AbstractContextManager[object]:
        config = self._config
        read = [own for own in self.speakers if config.reads_context or self.speaker_labels.get(own)]
        turns = (turn for dialogue in dialogues for turn in dialogue.turns if turn.speaker in read)
        return self._runner.preparing(
            own for turn in turns for own in pieces_of(turn, config.piece_characters)
        )

    def annotate_next(self, turn: Turn, memory: object) -> tuple[Tag, object]:
        rows = []
        for piece in pieces_of(turn, self._config.piece_characters):
            logits, memory = self._runner.next_logits(piece, memory)
            rows.append(logits)
        logits = join_pieces(np.concatenate(rows), [len(rows)], len(self._config.outcomes))
        return decode_turns(logits, [turn.speaker], self._config)[0], memory

    def column_names(self, taken: Collection[str], prefix: str = "") -> dict[str, str]:
        return super().column_names(taken, prefix) | signal_columns(self._config, taken, prefix)

    @property
    def summary_header(self) -> tuple[str, ...]:
        return ("acts", "signals") if self._config.signals else ("acts",)

    def summary(self, result: Tag) -> tuple[str, ...]:
        acts = ", ".join(result["acts"] or "-")
        return (acts, ", ".join(result.get("signals") or ())) if self._config.signals else (acts,)


class Session(LiveConversation[Tag, object]):
    """A conversation in progress, made by `Tagger.session`.

    It keeps a small state, so the last turn costs what the first did. Sessions share only the model's
    weights, any thread may use any of them, and they can be pickled.
    """

    @property
    def outcome_scores(self) -> dict[str, float] | None:
        """The probability of each outcome if the conversation ended now, or None before the first turn.

        It is always None for a model that has no outcomes.
        """
        return self._latest.get("outcome_scores") if self._latest else None

    @property
    def outcome(self) -> str | None:
        """The likeliest of `outcome_scores`."""
        scores = self.outcome_scores
        return max(scores, key=scores.__getitem__) if scores else None

    def add(self, speaker: str | Mapping[str, object], text: str | None = None) -> Row:
        """Return the turn with its tags, as `Tagger.tag` gives them for the conversation so far.

        Args:
            speaker: `user` or `system`, or a usual name for either, such as `customer` or `assistant`. A
                whole message can replace both arguments, as in `{"role": "user", "content": "Hello"}`.
            text: What they said.

        Example:
            ```python
            session = Tagger().session()
            session.add("system", "Shall I book it?")
            session.add("user", "yes please")["acts"]  # ["affirm"]
            ```
        """
        return self._add(speaker, text)
