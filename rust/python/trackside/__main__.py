"""The `trackside` command."""

import signal
import sys

from ._core import run_command


def main() -> int:
    # Python's own handler would not run until the core returns.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
