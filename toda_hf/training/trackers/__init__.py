"""Training of state trackers."""
