"""Folders of truths and inputs, and folders of other methods' results for them."""
