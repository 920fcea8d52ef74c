"""Rebuilds conversations from logs of calls to a language model, in which each call repeats the history."""
