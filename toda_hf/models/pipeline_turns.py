"""What the pipelines share: a list of turns goes in whole, and comes out with a result for each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from transformers import Pipeline

from .dialogue import Dialogue, Row
from .messages import as_messages
from .results import Result, named, results_by_row


class TurnsPipeline(Pipeline):
    """A pipeline whose one input is a list of turns."""

    _load_tokenizer = True  # type: ignore[assignment]
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False  # type: ignore[assignment]

    def __call__(self, turns: Iterable[Mapping[str, object]], **options: object) -> list[Row]:  # type: ignore[override]
        # The base class would take a list for separate inputs, and each turn would lose its context.
        return self.run_single(turns, {}, self._forward_params | self._sanitize_parameters(**options)[1], {})

    def _sanitize_parameters(self, **_: object) -> tuple[Row, Row, Row]:
        return {}, {}, {}

    def preprocess(self, input_: object, **_: object) -> Row:
        return {"messages": as_messages(input_)}

    def postprocess(self, model_outputs: Any, **_: object) -> list[Row]:
        return model_outputs["rows"]


def with_results(
    messages: Sequence[Mapping[str, object]],
    dialogues: Sequence[Dialogue],
    results: Sequence[Sequence[Result]],
    names: Mapping[str, str],
) -> Row:
    """Return the messages as `rows`, each with its turn's results under these names, or else with None."""
    by_row = results_by_row(dialogues, results)
    return {
        "rows": [{**message, **named(by_row.get(row, {}), names)} for row, message in enumerate(messages)]
    }
