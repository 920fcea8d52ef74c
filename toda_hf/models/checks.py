"""Refuses a saved model that would run, but give nonsense. This module needs only Python."""

from .errors import TodaError

FORMAT_VERSION = 2  # 2 adds signals, outcomes and pieces, which a reader of version 1 would pass over
NOT_A_MAPPING = "it should hold keys and values"
MULTILINGUAL = "multilingual"  # in `languages`, as in a card on the Hub


def check_settings(settings: object, name: str = "This model") -> None:
    """Raise an error that names the first mistake in the contents of a model's `config.json`."""
    if not isinstance(settings, dict):
        raise damaged(name, NOT_A_MAPPING)
    version, threshold = settings.get("toda_format_version", 1), settings.get("threshold", 1)
    if not isinstance(version, int):
        raise damaged(name, f"toda_format_version should be a whole number, not {version!r}")
    if version > FORMAT_VERSION:
        raise TodaError(f"{name} was saved by a newer release of toda. Upgrade toda to use it.")
    if not (isinstance(threshold, int | float) and 0 < threshold <= 1):
        raise damaged(name, f"threshold should be above 0 and at most 1, not {threshold!r}")
    languages = settings.get("languages", [])
    if not (isinstance(languages, list) and all(isinstance(own, str) for own in languages)):
        raise damaged(name, f'languages should be a list such as ["en", "de"], not {languages!r}')
    # A config that was saved without a model may still lack these.
    kind = str(settings.get("model_type"))
    if "architectures" in settings and kind.startswith("toda-") and kind != "toda-guided":
        key = "known_values" if "closed_values" in settings else "speaker_labels"
        lists = settings.get(key)
        if not (lists and isinstance(lists, dict) and all(isinstance(own, list) for own in lists.values())):
            raise damaged(name, f"{key} is missing, or does not map names to lists")


def damaged(name: str, problem: str) -> TodaError:
    """Return the error for a config that does not describe its model."""
    return TodaError(f"{name} has a mistake in its config.json: {problem}. Mend it, or copy the model again.")


def not_finite(name: str, key: str) -> TodaError:
    """Return the error for a weight that holds NaN or infinity."""
    return TodaError(
        f"{name} has weights that are not numbers, in {key}. Its training diverged: train it again, with a "
        "lower learning_rate or without fp16."
    )
