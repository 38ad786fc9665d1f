"""Heavy and abandoned requests do not hold up the explorer."""

import asyncio
import time
from contextlib import ExitStack
from urllib.parse import urlencode

import psutil
import pytest
from explorers import serving
from processes import wait_until

from moodex.cli.explorer.work import on_thread
from moodex.index import build_index
from moodex.index.deadline import require_time, time_limit

HEAVY_REQUEST_COUNT = 8


@pytest.fixture
def server(write, tmp_path):
    build_index(write("a.txt", "at the long day\n" * 400_000), tmp_path / "index", presplit=True)
    with serving(tmp_path, "--time-limit", "3600") as served:
        yield served


def measure_cpu_seconds(process):
    """Return the CPU time that `process` uses in the next half second."""
    before = process.cpu_times()
    time.sleep(0.5)
    return sum(process.cpu_times()[:2]) - sum(before[:2])


def test_cheap_request_overtakes_heavy_ones_and_their_work_stops_on_disconnect(server):
    """Together, the heavy requests would outlast the timeout of `wait_until`."""
    parameters = urlencode([("q", "the NEAR/9 day OR at AT/3 day")] * 1500)
    process = psutil.Process(server.process.pid)
    with ExitStack() as connections:
        for _ in range(HEAVY_REQUEST_COUNT):
            request = f"GET /api/count?{parameters} HTTP/1.1\r\nHost: localhost\r\n\r\n"
            connection = connections.enter_context(server.connect())
            connection.sendall(request.encode())
        wait_until(lambda: measure_cpu_seconds(process) > 0.1)
        assert server.rows("count", q="day") == [{"query": "day", "hits": 400_000}]
        connection.setblocking(False)
        with pytest.raises(BlockingIOError):
            connection.recv(1)
    wait_until(lambda: measure_cpu_seconds(process) < 0.02)


def test_work_that_outlasts_the_quick_pool_is_finished_with_its_notes_once():
    attempts = []

    def work(notes):
        notes.append("note")
        attempts.append(1)
        while len(attempts) == 1:
            time.sleep(0.01)
            require_time()
        return notes

    async def run_request():
        with time_limit(120):
            return await on_thread(work)

    assert (asyncio.run(run_request()), len(attempts)) == (["note"], 2)
