"""The one error that this package raises for a cause that the caller can fix."""


class AnaphorError(ValueError):
    """Bad input, options or files. The message is one line, and says where and why."""
