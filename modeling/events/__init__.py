"""Event coreference, within a document and across a collection."""
