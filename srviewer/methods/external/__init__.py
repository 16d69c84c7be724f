"""Methods that run someone else's network or function."""
