"""ERICA (Qin et al. 2021): an encoder pre-trained to tell entities and relations apart, and its tasks."""
