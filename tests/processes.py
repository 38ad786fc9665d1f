"""Running the installed program, and killing it."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import psutil

PROGRAM = Path(sys.executable).with_name("moodex")


def program(*arguments, **options):
    return subprocess.run(
        [PROGRAM, *arguments], capture_output=True, encoding="utf-8", timeout=300, **options
    )


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def kill(process):
    """SIGKILL for one process, whose workers must then end by themselves."""
    workers = []
    with contextlib.suppress(psutil.NoSuchProcess):
        workers = process.children()
        process.kill()
    process.wait()

    def ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(ended, workers)))
