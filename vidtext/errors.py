"""The errors that vidtext raises on purpose."""


class VidtextError(Exception):
    """Base class. The message names the file or setting at fault, and the cause."""


class InputError(VidtextError):
    """A video, image, transcript or term file cannot be read."""


class LimitError(InputError):
    """An input is past a stated limit."""


class CrashError(InputError):
    """Reading an input crashed the worker process, or failed in a way that nobody foresaw."""


class OutputError(VidtextError):
    """A result cannot be written."""


class ModelError(VidtextError):
    """A model folder or file cannot be loaded."""


class OptionError(VidtextError, ValueError):
    """An option has an impossible value."""


class StreamError(VidtextError):
    """A live stream refuses us in a way that retrying cannot mend."""


class LibraryError(VidtextError):
    """The library's database or broker cannot be used."""
