"""From a text and its clusters to a graph: its nodes, and the relations between them."""
