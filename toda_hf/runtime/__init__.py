"""Loads checkpoints and runs them, in torch or in ONNX Runtime."""
