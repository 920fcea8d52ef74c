"""Training of taggers: their examples, their heads and the noise that they learn through."""
