"""The panes on the screen, and the tools that draw on them."""
