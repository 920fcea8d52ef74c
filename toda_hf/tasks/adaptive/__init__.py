"""Adaptive pre-training: an encoder or T5 goes on learning, from unlabelled dialogue."""
