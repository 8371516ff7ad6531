"""Results for people to read: a page, a notebook cell, or coloured text."""
