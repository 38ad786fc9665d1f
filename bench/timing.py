"""Timing commands for the benchmarks."""

import contextlib
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

MOODEX = Path(sys.executable).with_name("moodex")


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float
    """The peak resident memory of all its processes together."""
    output: str


def cost(*command: object) -> Cost:
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as log:
        process = psutil.Popen([str(part) for part in command], stdout=out, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with contextlib.suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                process.wait(min(0.2, 0.01 + (time.perf_counter() - start) / 20))
        seconds = time.perf_counter() - start
        for file in out, log:
            file.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))[:300]} failed:\n{log.read().decode()}")
        return Cost(seconds, peak / 1e9, out.read().decode())


def measure(title: str, *command: object) -> Cost:
    found = cost(*command)
    print(f"{title:<55}{found.seconds:8.1f} s{found.gigabytes:7.2f} GB", flush=True)
    return found
