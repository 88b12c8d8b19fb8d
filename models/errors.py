"""Errors whose message is written for a student, so that pages can show it as it is."""


class LabError(Exception):
    """Something went wrong that the reader can act on."""


class InputError(LabError, ValueError):
    """The text, file or setting cannot be used."""


class UnavailableError(LabError):
    """A model or data set is missing, damaged, or of the wrong kind."""


class BusyError(LabError):
    """A queue is full. The same request will work later."""
