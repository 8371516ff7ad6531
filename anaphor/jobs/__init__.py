"""What `anaphor predict` reads and writes."""
