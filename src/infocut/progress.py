"""Show on a terminal which step a long command has reached."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic

lazy from tqdm import tqdm

DELAY_SECONDS, REFRESH_SECONDS = 1.5, 0.25
LINE_WIDTH, LINE_HEIGHT = 60, 2  # tqdm would hide the line on a terminal that reports no size


@contextmanager
def show_progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that sets the current step. A thread displays it, so that the clock runs during a long one."""
    steps, is_finished, start_time = ["Starting"], Event(), monotonic()

    def refresh_line() -> None:
        if is_finished.wait(DELAY_SECONDS):
            return
        with tqdm(bar_format="{desc}", leave=False, ncols=LINE_WIDTH, nrows=LINE_HEIGHT) as line:
            while not is_finished.is_set():
                line.set_description_str(f"{steps[-1]} ({monotonic() - start_time:.0f} s)")
                is_finished.wait(REFRESH_SECONDS)

    thread = Thread(target=refresh_line, daemon=True)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield steps.append
    finally:
        is_finished.set()
        if thread.is_alive():
            thread.join()
