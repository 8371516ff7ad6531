"""From scores to entities: in a text, a book or a collection."""
