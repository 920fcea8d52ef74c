"""Notes in a trained model's config which languages it has learnt from."""

from collections.abc import Sequence

from toda_hf.data.languages import language_shares, sample_of
from toda_hf.models.checks import MULTILINGUAL
from toda_hf.models.configuration_base import TodaConfig

MIN_SHARE = 0.2


def note_languages(config: TodaConfig, texts: Sequence[str]) -> None:
    """Add the main languages of the training texts to those of the model that the run started from."""
    if MULTILINGUAL not in config.languages:
        learnt = [code for code, share in language_shares(sample_of(texts)).items() if share >= MIN_SHARE]
        config.languages = list(dict.fromkeys([*config.languages, *learnt]))
