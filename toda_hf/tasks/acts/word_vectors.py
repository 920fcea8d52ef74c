"""U-DAT's words: its tokenizer, and the vectors that its embeddings start from."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers
from tokenizers.models import WordLevel
from torch import Tensor
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerFast

from toda_hf.data.errors import TodaError

PAD, UNKNOWN = "<pad>", "<unk>"
# The spread of fastText's numbers, roughly. An encoder's are far smaller, and an LSTM would hardly see them.
SPREAD = 0.3


def word_tokenizer(texts: Iterable[str], known: Iterable[str] = (PAD, UNKNOWN)) -> Any:
    """A tokenizer for the known words and then the texts' own. It splits as torchtext's `basic_english`."""
    normalizer = normalizers.Sequence([normalizers.Lowercase(), normalizers.Replace('"', "")])
    splitter = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(r"[\s;:]+"), "removed"),
            pre_tokenizers.Split(Regex(r"['.,()!?]"), "isolated"),
        ]
    )
    found = {
        word for text in set(texts) for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(text))
    }
    words = dict.fromkeys([*known, *sorted(found)])
    tokenizer = Tokenizer(WordLevel({word: index for index, word in enumerate(words)}, unk_token=UNKNOWN))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, splitter
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token=PAD, unk_token=UNKNOWN)


def words_of(tokenizer: Any) -> list[str]:
    return tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))


def fasttext_vectors(path: Path, words: list[str]) -> Tensor:
    """A row for each word, from a `.vec` file. A word that the file lacks gets zeros."""
    wanted = {word.encode(): index for index, word in enumerate(words)}
    number = 1
    try:
        with path.open("rb") as file:
            count, size = map(int, file.readline(100).split())
            vectors = None
            for number, line in enumerate(file, start=2):  # noqa: B007
                word, _, numbers = line.partition(b" ")
                if vectors is None or word in wanted:
                    vector = torch.tensor([float(part) for part in numbers.split()]).view(size)
                    vectors = torch.zeros(len(words), size) if vectors is None else vectors
                    if word in wanted:
                        vectors[wanted[word]] = vector
    except (ValueError, RuntimeError) as error:
        raise TodaError(
            f"{path}, line {number} is not fastText's .vec text: a line with the count and size of the "
            "vectors, and then a word and its numbers on each line."
        ) from error
    if vectors is None or number - 1 < count:
        raise TodaError(f"{path} is cut short: it has {number - 1:,} of its {count:,} vectors.")
    return vectors


def encoder_vectors(name: str, words: list[str]) -> Tensor:
    """A row for each word: the mean embedding of its pieces in a pre-trained encoder."""
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    encoder = AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False)
    table = encoder.get_input_embeddings().weight.detach().float()
    table = SPREAD * (table - table.mean(0)) / table.std()
    pieces = tokenizer(words, add_special_tokens=False)["input_ids"]
    vectors = torch.stack([table[ids].sum(0) / max(len(ids), 1) for ids in pieces])
    vectors[[index for index, word in enumerate(words) if word in (PAD, UNKNOWN)]] = 0
    return vectors
