"""From a caller's text to a `Document`: words, sentences, markup, quotations and turns."""
