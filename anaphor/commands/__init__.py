"""A module for each command, with a function of its name. `anaphor.cli` imports only the one that is asked for."""
