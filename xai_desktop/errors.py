"""The one exception that users see."""


class XaiError(Exception):
    """A fault that the user can put right. The message gives the cause and the remedy."""
