"""Make the token vectors by which `toda review` finds reasons for contact.

    python scripts/distil_topic_vectors.py --data toda

The bundled tagger is tuned for what a turn does, and has forgotten much of what it is about. So this fits a
vector to each token, such that a text's vectors add up to what a sentence encoder makes of it. It reads the
train split of the `support` config, uses no labels, and takes about two minutes.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
import typer
from safetensors.numpy import save_file
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from transformers import AutoModel, PreTrainedModel

from toda_hf.console import reporting
from toda_hf.corpora.loading import load_split
from toda_hf.outputs import staged_file
from toda_hf.review.reasons.english import VECTORS_FILE, tokenizer

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
SIZE = 128
MIN_WORDS, MAX_TOKENS = 4, 48
BATCH_TOKENS = 2048
COMMON = 0.02  # a token in this share of the texts starts at half the weight of a rare one
SHARED_PENALTY, OWN_PENALTY = 3.0, 1.0
FIRST_WORD = 1000  # BERT's vocabulary starts with special and unused tokens


def main(data: str = "toda") -> None:
    """Fit the vectors, and store them in the package as 8-bit integers."""
    with reporting():
        texts = sorted(set(load_split(data, "support", "train")["text"]))
        teacher = AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16).eval()
        known = teacher.config.vocab_size
        encoded = (tokenizer().encode(text).ids for text in texts if len(text.split()) >= MIN_WORDS)
        tokens = [ids for ids in encoded if len(ids) <= MAX_TOKENS and max(ids) < known]
        first, last = tokens[0][0], tokens[0][-1]
        vectors = fit_vectors(
            counts=_counts([ids[1:-1] for ids in tokens], known),
            targets=_centred(_encode(teacher, tokens)),
            alone=_centred(_encode(teacher, [[first, token, last] for token in range(known)])),
            inputs=_centred(teacher.get_input_embeddings().weight.detach().float().numpy()),
        )
        scales = np.abs(vectors).max(1, keepdims=True) / 127
        integers = np.rint(vectors / scales).astype(np.int8)
        integers[:FIRST_WORD] = 0
        with staged_file(VECTORS_FILE) as stage:
            save_file({"vectors": np.ascontiguousarray(integers), "scales": scales.astype(np.float32)}, stage)


def fit_vectors(
    counts: sparse.csr_array, targets: np.ndarray, alone: np.ndarray, inputs: np.ndarray
) -> np.ndarray:
    """Return a vector for each token.

    Args:
        counts: `(texts, tokens)`, the square root of each token's count in each text.
        targets: The teacher's vector for each text.
        alone: Its vector for each token as a text of its own.
        inputs: Its input embedding of each token.
    """
    axes = np.linalg.eigh(2 * np.cov(targets.T) + np.cov(alone.T)).eigenvectors[:, ::-1][:, :SIZE]
    targets = (targets @ axes).astype(np.float32)
    weights = (COMMON / (COMMON + (counts > 0).mean(0))).astype(np.float32)
    counts = counts.multiply(1 / np.sqrt(counts.power(2) @ weights**2 + 0.1)[:, None]).tocsr()

    # One map for all tokens first, which carries what is learnt to the many that the texts never use.
    features = np.hstack([normalize(alone), normalize(inputs)]) * weights[:, None]
    shared = Ridge(SHARED_PENALTY, fit_intercept=False).fit(counts @ features, targets).predict(features)
    own = Ridge(OWN_PENALTY, fit_intercept=False, solver="lsqr").fit(counts, targets - counts @ shared)
    vectors = shared + own.coef_.T
    # Least squares leaves the weights too even. This gives more to the tokens that carry the subject.
    return vectors * np.sqrt(np.linalg.norm(vectors, axis=1, keepdims=True))


@torch.inference_mode()
def _encode(teacher: PreTrainedModel, texts: Sequence[list[int]]) -> np.ndarray:
    vectors = np.empty((len(texts), teacher.config.hidden_size), np.float32)
    lengths = list(map(len, texts))
    for length, same in groupby(sorted(range(len(texts)), key=lengths.__getitem__), lengths.__getitem__):
        for rows in torch.tensor(list(same)).split(BATCH_TOKENS // length):
            states = teacher(torch.tensor([texts[row] for row in rows])).last_hidden_state
            vectors[rows.tolist()] = states.float().mean(1).numpy()
    return vectors


def _counts(texts: Sequence[list[int]], known: int) -> sparse.csr_array:
    rows = np.repeat(np.arange(len(texts)), list(map(len, texts)))
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (rows, np.concatenate(texts))), shape=(len(texts), known)).sqrt()


def _centred(vectors: np.ndarray) -> np.ndarray:
    units = normalize(vectors)
    return units - units.mean(0)


if __name__ == "__main__":
    typer.run(main)
