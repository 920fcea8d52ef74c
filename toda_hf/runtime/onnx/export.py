"""A tagger as one ONNX file, for programs in other languages."""

import shutil
from pathlib import Path

import numpy as np

from toda_hf.outputs import staged_folder
from toda_hf.runtime.onnx.encoder import Encoder
from toda_hf.runtime.onnx.graph import Graph
from toda_hf.runtime.onnx.head import Head
from toda_hf.runtime.onnx.runner import OnnxRunner
from toda_hf.runtime.onnx.saved import CONFIG, TOKENIZER, SavedTagger

ONNX_FILE = "model.onnx"


def export_onnx(saved: SavedTagger, folder: Path, quantised: bool) -> None:
    OnnxRunner(saved, quantised, cache_size=0)  # refuses weights that would not run
    graph = Graph()
    input_ids = graph.input("input_ids", np.int64, ["turns", "tokens"])
    Head(graph, saved)(Encoder(graph, saved, quantised)(input_ids))
    with staged_folder(folder) as stage:
        (stage / ONNX_FILE).write_bytes(graph.to_bytes())
        saved.tokenizer.save(str(stage / TOKENIZER))
        shutil.copyfile(saved.folder / CONFIG, stage / CONFIG)
