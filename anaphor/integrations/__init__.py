"""Chunks that stand alone, for retrieval frameworks. Each module but `pieces` needs the extra of its name."""
