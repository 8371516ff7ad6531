"""ERICA's pre-training and its four tasks."""
