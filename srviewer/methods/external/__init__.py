"""Methods that run someone else's network."""
