"""Dialogues, turns and labels: the types that every other package shares.

A saved model carries copies of these modules, so they import only the standard library and each other.
"""
