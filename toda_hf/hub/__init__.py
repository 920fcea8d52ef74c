"""Writes model cards, and publishes models and datasets on the Hugging Face Hub."""
