"""The fast path: taggers over BERT in ONNX Runtime. Nothing here imports torch or transformers."""
