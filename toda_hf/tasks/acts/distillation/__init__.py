"""Trains a tagger, the student, to answer as another one does, its teacher."""
