"""The panels that every user meets: methods and scores."""
