# SPDX-License-Identifier: GPL-3.0-or-later
"""Faults in what the user supplied, reported without a traceback."""

import sys
from collections.abc import Callable


class InputError(Exception):
    """The message names the file and the cause."""


def run(main: Callable[[], None]) -> None:
    """Runs a command, turning bad input into one line and a non-zero exit."""
    try:
        main()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
