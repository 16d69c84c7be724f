"""The main window, and the menus that wire the other parts together."""
