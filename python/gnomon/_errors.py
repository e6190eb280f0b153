"""The library's failures as exceptions, and its notes as warnings."""

import errno
import os
import re
import sys
import warnings
from types import FrameType
from typing import NoReturn


class GnomonError(Exception):
    """Any failure of the library. Each is also the built-in exception that fits."""


class ArgumentError(GnomonError, ValueError):
    """A value is missing, out of range or of the wrong shape."""


class OutOfMemoryError(GnomonError, MemoryError):
    """An allocation failed."""


class UnsupportedError(GnomonError, NotImplementedError):
    """Valid, but this technique, build or machine cannot do it."""


class LimitError(GnomonError, ValueError):
    """The input is past a documented limit."""


class FileError(GnomonError, OSError):
    """A file could not be opened, read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """There is no such file or folder."""


class FormatError(GnomonError, ValueError):
    """A file's content is damaged."""


class GnomonWarning(UserWarning):
    """A note about a call that goes on, such as a texture that is missing."""


# By gn_status. Cancelling is missing, as that raises the exception which caused it.
_BY_STATUS = {
    1: ArgumentError,
    2: OutOfMemoryError,
    4: UnsupportedError,
    5: LimitError,
    6: FileError,
    7: FormatError,
}


def fail(status: int, message: str) -> NoReturn:
    """Called by the extension module."""
    kind = _BY_STATUS.get(status, GnomonError)
    if kind is FileError and os.strerror(errno.ENOENT).lower() in message.lower():
        kind = MissingFileError
    error = kind(message)
    if flags := re.findall(r"(?<!\S)--([a-z][a-z-]*)", message):
        error.add_note(f"In Python, --{flags[-1]} is the keyword {flags[-1].replace('-', '_')}=.")
    raise error


def note(_status: int, message: str) -> None:
    """Called by the extension module. The warning points at the line that called the package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, GnomonWarning, stacklevel=level)
