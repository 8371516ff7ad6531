"""A pipeline behind HTTP. Only `limits.py` can be imported without the extra `serve`."""
