"""Failures that a user can act on. Commands print them as one message, without a traceback."""


class RoomlensError(Exception):
    """Something is wrong with the input, the settings or the lake. The message names it."""


class FeedError(RoomlensError):
    """A feed cannot be used. The message names the file and the cause."""


class ConflictError(RoomlensError):
    """Another process changed the lake first. Nothing is lost, and running again is safe."""


class CheckError(RoomlensError):
    """A stage's output failed its audit, so it was not recorded."""
