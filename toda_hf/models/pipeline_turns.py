"""What the pipelines share: a list of turns goes in whole, and comes out with a result for each."""

from collections.abc import Iterable, Mapping
from typing import Any

from transformers import Pipeline


class TurnsPipeline(Pipeline):
    _load_tokenizer = True  # type: ignore[assignment]
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False  # type: ignore[assignment]

    def __call__(self, turns: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:  # type: ignore[override]
        # The base class would take a list for separate inputs, and each turn would lose its context.
        return self.run_single(turns, {}, {}, {})

    def _sanitize_parameters(self, **_: Any) -> tuple[dict[str, Any], ...]:
        return {}, {}, {}

    def postprocess(self, model_outputs: Any, **_: Any) -> list[dict[str, Any]]:
        return model_outputs.results
