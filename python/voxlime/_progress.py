# SPDX-License-Identifier: GPL-3.0-or-later
"""Progress display, and Ctrl-C during calls into C."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeAlias, TypeVar

from voxlime import _core

Progress: TypeAlias = bool | Callable[[float], object] | None
"""True or False shows or hides a percentage on stderr. None shows it after a second in a terminal or a notebook.
A callable receives the completed fraction."""

DISPLAY_DELAY_SECONDS = 1
POLL_INTERVAL_SECONDS = 0.1

Result = TypeVar("Result")


@contextmanager
def show_progress(progress: Progress) -> Iterator[Callable[[float], object]]:
    if callable(progress):
        yield progress
        progress(1.0)
        return
    is_interactive = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    is_enabled = is_interactive if progress is None else progress
    display_time = time.monotonic() + (0 if progress else DISPLAY_DELAY_SECONDS)
    line = ""

    def report_progress(fraction: float) -> None:
        nonlocal line
        new_line = f"\rvoxlime: {fraction:4.0%}"
        if is_enabled and new_line != line and time.monotonic() >= display_time:
            line = new_line
            print(line, end="", file=sys.stderr, flush=True)

    try:
        yield report_progress
    finally:
        if line:
            print("\r" + " " * len(line), end="\r", file=sys.stderr, flush=True)


def run_interruptibly(
    call: Callable[[], Result], monitor: _core.Handle, progress: Progress = False, total_count: float = 1
) -> Result:
    """Runs `call` on another thread, so that this one can handle signals. An exception here cancels `monitor`."""
    with show_progress(progress) as report_progress, ThreadPoolExecutor(1, "voxlime") as executor:
        _core.poll_monitor(monitor, False)
        try:
            future = executor.submit(call)
            while not wait([future], POLL_INTERVAL_SECONDS).done:
                report_progress(min(_core.poll_monitor(monitor, False) / total_count, 1))
            return future.result()
        finally:
            _core.poll_monitor(monitor, True)
