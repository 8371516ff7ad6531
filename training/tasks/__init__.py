"""What the training loop needs to know about each model family."""
