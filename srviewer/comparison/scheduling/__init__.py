"""Keeping the panes' results up to date in the background."""
