"""Whole jobs that the window, the command line and Python share: enlarge, train, evaluate, draw figures."""
