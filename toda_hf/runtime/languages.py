"""Which languages a model reads, and the warning for a log that is mostly in others."""

import json
import warnings
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

from toda_hf.data.dialogue import Turn
from toda_hf.data.labels import USER
from toda_hf.data.languages import ENGLISH, language_shares, spell_languages
from toda_hf.models.checks import MULTILINGUAL
from toda_hf.ready_models import locate


class LanguageCheck:
    """Warns, once, when a model meets turns that are mostly in languages that it does not read.

    Args:
        model: A loaded model's folder or Hub id, or the model itself. None stands for one that is unknown.
        revision: The revision of the Hub id.
        kind: `tagger`, for which there is a multilingual model to name, or `tracker`.

    Attributes:
        is_serving: Warn every time, since each of a server's replies may have another reader.
    """

    def __init__(self, model: object, revision: str | None, kind: str) -> None:
        self._model, self._revision, self._kind = model, revision, kind
        self.has_warned = self.is_serving = False

    @cached_property
    def languages(self) -> list[str]:
        """What the model reads. It is empty for one that learnt from a user's log, and does not say."""
        if self._model is None:
            return []
        if not isinstance(self._model, str):
            return list(self._model.config.languages) or [ENGLISH]  # type: ignore[attr-defined]
        folder = _folder_of(locate(self._model, self._revision), self._revision)
        if not (folder and (folder / "config.json").is_file()):
            return []
        stated = json.loads((folder / "config.json").read_bytes()).get("languages")
        return stated or ([] if _learnt_from_a_log(folder / "recipe.yaml") else [ENGLISH])

    def __call__(self, sample: Sequence[Turn], in_python: bool) -> None:
        """Warn if the sample, or the customers' part of it, is mostly in other languages."""
        if self.has_warned or not self.languages or MULTILINGUAL in self.languages:
            return
        sides = {"The turns": sample, "The user's turns": [turn for turn in sample if turn.speaker == USER]}
        for side, turns in sides.items():
            if unread := _mostly_unread(turns, {ENGLISH, *self.languages}):
                self.has_warned = not self.is_serving
                message = (
                    f"{side} are mostly in {spell_languages(unread)}, and this {self._kind} is for "
                    f"{spell_languages(self.languages)}, so its answers will often be wrong."
                )
                return warnings.warn(f"{message} {self._mend(in_python)}", stacklevel=2)

    def _mend(self, in_python: bool) -> str:
        if self._kind == "tracker":
            return "Translate the turns, or train a tracker on a log in their language."
        flag = 'model="multilingual"' if in_python and not self.is_serving else "--model multilingual"
        return f"Use {flag}, or a model that is trained from that one."


def _mostly_unread(turns: Sequence[Turn], read: Collection[str]) -> list[str]:
    shares = language_shares(turn.text for turn in turns)
    unread = [code for code in shares if code not in read]
    return unread if sum(shares[code] for code in unread) > 0.5 else []


def _folder_of(name: str, revision: str | None) -> Path | None:
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(config).parent if isinstance(config, str) else None


def _learnt_from_a_log(recipe: Path) -> bool:
    """Return whether a model's recipe names no config of a built dataset."""
    if not recipe.is_file():
        return False
    import yaml

    try:
        return not yaml.safe_load(recipe.read_bytes()).get("config")
    except (OSError, yaml.YAMLError, AttributeError):
        return False
