"""One config class per model family."""
