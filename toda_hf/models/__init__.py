"""The models, in files that a saved model carries with it.

They import only torch, transformers, numpy and each other. What they need of `toda_hf.data` comes through a
stand-in of the same name, which saving swaps for the real file.
"""
