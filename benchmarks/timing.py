"""Measure CPU time. The peers' environment imports this too, so it must run on Python 3.14."""

import time

MAX_TOTAL_SECONDS = 3


def measure_cpu_seconds(work, repeats=5):
    """Return the least CPU time, over all threads, of up to ``repeats`` calls."""
    times = []
    while len(times) < repeats and sum(times) < MAX_TOTAL_SECONDS:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)
