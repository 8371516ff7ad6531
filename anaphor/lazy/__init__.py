"""What keeps `import anaphor` free: exports that load at first use, and registration that waits for transformers."""
