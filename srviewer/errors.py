"""The two ways in which work ends early."""


class SrviewerError(ValueError):
    """Something the user can put right. The message names the cause and, where there is one, the fix."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
