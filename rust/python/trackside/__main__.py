"""The `trackside` command."""

import signal
import sys

from ._core import run_command


def main() -> int:
    # The core handles Ctrl-C, and Python's handler would add a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(sys.argv, main=True)


if __name__ == "__main__":
    sys.exit(main())
