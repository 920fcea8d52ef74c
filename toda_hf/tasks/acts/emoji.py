"""Gives an encoder a token for each emoji. BERT's vocabulary has none, so to it 👍 and 👎 are the same."""

import unicodedata
from itertools import chain

import torch

from toda_hf.models.modeling_tagger import EncoderTagger

BLOCKS = (range(0x231A, 0x2400), range(0x2600, 0x27C0), range(0x2B00, 0x2B56), range(0x1F300, 0x1FB00))
# Words that most of Unicode's names share, and that would drown the one that matters.
FILLERS = {"a", "and", "black", "heavy", "of", "sign", "symbol", "white", "with"}


def add_emoji(model: EncoderTagger) -> None:
    """Add each emoji that the tokenizer cannot spell, with the mean embedding of the words of its name."""
    tokenizer = model.tokenizer
    symbols = [symbol for symbol in map(chr, chain(*BLOCKS)) if unicodedata.category(symbol) in ("So", "Sk")]
    spelt = tokenizer(symbols, add_special_tokens=False)["input_ids"]
    new = [symbol for symbol, ids in zip(symbols, spelt, strict=True) if ids == [tokenizer.unk_token_id]]
    if not new:
        return
    names = tokenizer(list(map(_name, new)), add_special_tokens=False)["input_ids"]
    table = model.get_input_embeddings().weight.detach()
    vectors = torch.stack([table[ids].mean(0) for ids in names])
    # A mean of several vectors is shorter than any of them.
    vectors *= table.norm(dim=1).median() / vectors.norm(dim=1, keepdim=True)
    tokenizer.add_tokens(new)
    table = model.encoder.resize_token_embeddings(len(tokenizer), mean_resizing=False).weight
    model.config.encoder_config.vocab_size = len(table)
    with torch.no_grad():
        table[tokenizer.convert_tokens_to_ids(new)] = vectors


def _name(symbol: str) -> str:
    words = unicodedata.name(symbol).lower().split()
    return " ".join([word for word in words if word not in FILLERS] or words)
