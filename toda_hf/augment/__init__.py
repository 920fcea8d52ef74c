"""Six methods that make more training dialogues. Each has a module, and `enlarging` runs any of them."""
