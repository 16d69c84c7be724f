"""What every method is made of, and the one road that takes an image through any of them."""
