"""The settings of U-DAT, the tagger that has no pre-trained encoder."""

from .configuration_tagger import TaggerConfig


class UDatConfig(TaggerConfig):
    """The settings of a `UDat`, beside those of every tagger.

    Args:
        utterance_size: The width of each direction of the LSTM that reads a turn.
        dialogue_size: The width of the LSTM that reads the earlier turns.
        memory: How many earlier turns a tag depends on directly.
        word_vectors: Where the embeddings started from, in words, for the model's card.
    """

    model_type = "toda-udat"

    vocab_size: int = 2
    embedding_size: int = 300
    utterance_size: int = 128
    dialogue_size: int = 256
    memory: int = 5
    word_vectors: str = ""

    @property
    def reads_system_acts(self) -> bool:
        return "system" in self.speakers
