"""From a `Document` to arrays, the same way for training and for inference."""
