"""One line for whatever the user can mend."""

import logging.handlers
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import typer

from moodex.cli.output import say
from moodex.cli.overwrite import track_outputs
from moodex.errors import FULL_DISK_ERRNOS, MoodexError


def reported(work: Callable[[], int | None]) -> int:
    """Do a command's work, print its notes or its error, and return its exit status."""
    # The library's notes wait for the end, so that a run that fails prints its one error alone.
    logger, notes = logging.getLogger("moodex"), logging.handlers.BufferingHandler(sys.maxsize)
    others, logger.handlers = logger.handlers, [notes]
    try:
        with track_outputs():
            status = work()
        sys.stdout.flush()
        say_notes()
        return int(status or 0)
    except typer.TyperException as error:
        say(f"moodex: {error.format_message()} See --help.")
        return 2
    except BrokenPipeError:
        raise
    except MoodexError as error:
        say(f"moodex: {error}")
    except OSError as error:
        # Every write to a file names its path, which leaves standard output.
        path = error.filename or ("standard output" if error.errno in FULL_DISK_ERRNOS else None)
        cause = f"{path}: {error.strerror or error}" if path else error.strerror or error
        say(f"moodex: {cause}: check the path, its permissions and free space")
    except UnicodeError:
        say("moodex: the arguments or standard input are not UTF-8 text: convert them")
    except MemoryError:
        say("moodex: out of memory: close other programs, or give less input")
    finally:
        logger.handlers = others
    return 1


def say_notes() -> None:
    """Those that have waited so far."""
    for notes in logging.getLogger("moodex").handlers:
        if isinstance(notes, logging.handlers.BufferingHandler):
            for note in dict.fromkeys(record.getMessage() for record in notes.buffer):
                say(note)
            notes.flush()


@contextmanager
def renaming(options: Mapping[str, str]) -> Iterator[None]:
    """For a command's second file, whose options have other names than a reader's messages give."""

    def renamed(message: str) -> str:
        return re.sub(r"--[\w-]+", lambda found: options.get(found[0], found[0]), message)

    def rename(record: logging.LogRecord) -> bool:
        record.msg = renamed(record.msg)
        return True

    (notes,) = logging.getLogger("moodex").handlers
    notes.addFilter(rename)
    try:
        yield
    except MoodexError as error:
        raise MoodexError(renamed(str(error))) from None
    finally:
        notes.removeFilter(rename)
