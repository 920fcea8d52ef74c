"""Trains and scores the schema-guided tracker, which is told its slots in words."""
