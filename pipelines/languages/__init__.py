"""All that is true of one language, and how a text's language is told."""
