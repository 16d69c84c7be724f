"""Training the networks. Only this folder imports PyTorch, and enlarging never imports this folder."""
