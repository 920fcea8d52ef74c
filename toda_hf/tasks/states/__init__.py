"""Trains, scores and runs the trackers, which follow what the user wants so far."""
