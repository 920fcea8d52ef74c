"""Replaces personal data in text and in cells by placeholders such as `[NAME_1]`."""
