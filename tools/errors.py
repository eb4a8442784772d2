"""Failures that a user can act on, reported without a traceback."""

import sys
from collections.abc import Callable


class ToolError(Exception):
    """Says what was wrong and what to do next."""


def exit_on_error(main: Callable[[], None]) -> None:
    try:
        main()
    except ToolError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
