"""The model card template and its writer."""
