"""Dialogues, turns and labels: the types that every other package shares."""
