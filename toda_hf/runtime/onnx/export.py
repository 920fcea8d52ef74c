"""Writes a tagger as one ONNX file, for programs in other languages."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from tokenizers import Tokenizer

from toda_hf.data.errors import TodaError
from toda_hf.outputs import staged_folder
from toda_hf.runtime.onnx.encoder import Encoder
from toda_hf.runtime.onnx.graph import GRAPH_NAME, Graph
from toda_hf.runtime.onnx.head import Head
from toda_hf.runtime.onnx.runner import OnnxRunner
from toda_hf.runtime.onnx.saved import CONFIG, TOKENIZER, SavedTagger

ONNX_FILE = "model.onnx"


def export_onnx(saved: SavedTagger, folder: Path, quantised: bool) -> None:
    """Write a tagger's graph, tokenizer and config in a folder. Only an earlier export is replaced.

    Args:
        saved: The tagger to export.
        folder: Where the three files go. Files with other names stay.
        quantised: Whether to store the encoder's weights in 8 bits.
    """
    taken = [name for name in (CONFIG, TOKENIZER, ONNX_FILE) if (folder.resolve() / name).exists()]
    if taken and not _holds_an_export(folder.resolve()):
        raise TodaError(
            f"{folder} has a {taken[0]} of its own, which would be lost. Name another folder with -o."
        )
    OnnxRunner(saved, quantised, cache_size=0)  # refuses weights that would not run
    graph = Graph()
    input_ids = graph.input("input_ids", np.int64, ["turns", "tokens"])
    Head(graph, saved)(Encoder(graph, saved, quantised)(input_ids))
    with staged_folder(folder) as stage:
        (stage / ONNX_FILE).write_bytes(graph.to_bytes())
        (stage / TOKENIZER).write_text(_without_typed_marks(saved.tokenizer), encoding="utf-8")
        shutil.copyfile(saved.folder / CONFIG, stage / CONFIG)


def _without_typed_marks(tokenizer: Tokenizer) -> str:
    """Return a tokenizer's JSON, changed so that it reads a typed `[SEP]` as text, as toda does.

    The file cannot hold the switch for that, so the marks leave the list of tokens to look for in a text.
    """
    settings, vocabulary = json.loads(tokenizer.to_str()), tokenizer.get_vocab(with_added_tokens=False)
    added = [own for own in settings["added_tokens"] if not (own["special"] and own["content"] in vocabulary)]
    return json.dumps(settings | {"added_tokens": added}, ensure_ascii=False)


def _holds_an_export(folder: Path) -> bool:
    if any(folder.glob("*.safetensors")):  # the config and the tokenizer belong to those weights
        return False
    try:
        return onnx.load(folder / ONNX_FILE, load_external_data=False).graph.name == GRAPH_NAME
    except (OSError, DecodeError):
        return False
