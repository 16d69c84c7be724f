"""Opening, saving, batches, training and help."""
