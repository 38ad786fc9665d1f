"""The one exception that callers are meant to catch, and context for the operating system's."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

FULL_DISK_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class MoodexError(Exception):
    """A problem that the user can mend. Its message is one line: the cause, then the remedy."""


@contextmanager
def name_path_on_full_disk(path: object) -> Iterator[None]:
    """Set `path` as the file name of a full disk's `OSError`, since a failed write carries none."""
    try:
        yield
    except OSError as error:
        # NumPy reports a short write with a message and no errno.
        is_full = error.errno in FULL_DISK_ERRNOS or "requested and" in str(error)
        if is_full and error.filename is None:
            cause = error.strerror or "No space left on device"
            raise OSError(error.errno or errno.ENOSPC, cause, str(path)) from error
        raise
