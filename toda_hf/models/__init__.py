"""The models, in files that a saved model carries with it.

They import only torch, transformers, numpy and each other, so a saved model runs where toda is not installed.
Where they need a module of `toda_hf.data`, they import a short file of the same name in this folder, which
passes its names on. `save_pretrained` copies the real module in place of that stand-in.
"""
