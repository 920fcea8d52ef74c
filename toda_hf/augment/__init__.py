"""Six ways to make more training dialogues, a module each. `enlarging` runs any of them."""
