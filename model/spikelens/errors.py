"""The library's exception type."""


class SpikeLensError(Exception):
    """An error that the user can correct. The message names the cause and the fix."""
